import time

from skillyard.system.stamps import Stamps


def test_a_file_changed_within_the_last_clock_tick_is_read_again(site):
    stamps = Stamps()
    path = str(site.write("young"))
    stamps.note(path)
    assert not stamps.still_hold()
    assert not Stamps(stamps.present).is_unchanged(path)


def test_an_older_file_holds_until_it_changes(site):
    path = str(site.write("old"))
    time.sleep(0.05)
    stamps = Stamps()
    stamps.note(path)
    assert stamps.still_hold()
    site.write("old", "changed")
    assert not stamps.still_hold()
