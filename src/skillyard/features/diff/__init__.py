"""What a change does to the agent: each host's view of two snapshots, compared.

`sides` opens the snapshots. `holdings` lists what one host loads from one of them, and `items`,
`verdicts`, `settings` and `findings` each compare one aspect. `settled` tells what need not be
checked again.
"""
