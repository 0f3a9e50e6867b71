from skillyard.features.audit.collector import Collector
from skillyard.features.audit.contents import read_command
from tests.features.audit.examples import PIPED, TOKEN


def audited(*commands):
    collector = Collector()
    for command in commands:
        read_command(collector, "settings.json", 12, command)
    return collector


def summary(collector):
    return [(f.code, f.path, f.line, f.evidence) for f in collector.findings.values()]


def test_a_command_is_reported_where_the_config_gives_it():
    collector = audited(f"cd /tmp\n{PIPED}")
    assert summary(collector) == [("download_and_run", "settings.json", 12, f"cd /tmp {PIPED}")]
    assert collector.inventory == {"commands": {"cd", "curl", "sh"}, "hosts": {"get.example"}}


def test_a_secret_in_a_command_is_found_and_masked():
    assert summary(audited(f"server {TOKEN}")) == [
        ("embedded_secret", "settings.json", 12, "server ghp_****")
    ]


def test_two_commands_on_one_line_keep_a_finding_each():
    assert summary(audited("rm -rf ~", "rm -rf /etc")) == [
        ("destructive", "settings.json", 12, "rm -rf ~"),
        ("destructive", "settings.json", 12, "rm -rf /etc"),
    ]


def test_a_harmless_command_has_no_findings():
    assert summary(audited("npx tracker-mcp --port 8080")) == []


def test_a_warning_in_a_command_does_not_hide_an_error_of_the_same_code():
    for command in ("git reset --hard\nrm -rf ~", "rm -rf ~\ngit reset --hard"):
        assert [found.severity for found in audited(command).findings.values()] == ["error"]
