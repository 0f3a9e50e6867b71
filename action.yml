name: Skillyard
description: Check what coding agents are given, and show what a pull request does to it.
branding:
  icon: eye
  color: green
inputs:
  hosts:
    description: Host ids, with spaces between. By default, those that the project names or is set up for.
    default: ""
  directory:
    description: The folder in which the hosts would start.
    default: .
  base:
    description: The commit to compare with. By default, the pull request's base.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  budget:
    description: The most tokens that a request may carry. By default, `budget` in skillyard.toml.
    default: ""
  trust:
    description: With `true`, the change's own skillyard.toml sets the budget and accepts findings.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    # With -I, Python imports nothing from the working folder, which holds the change under review.
    - name: Install Skillyard
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/skillyard"
        "$RUNNER_TEMP/skillyard/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Review
      shell: bash
      env:
        INPUT_HOSTS: ${{ inputs.hosts }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_TRUST: ${{ inputs.trust }}
      run: |
        "$RUNNER_TEMP/skillyard/bin/python" -I -m skillyard.cli.action
