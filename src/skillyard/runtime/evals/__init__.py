"""Testing skills: does one trigger, stay quiet nearby, and produce the right result?"""
