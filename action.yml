name: benchcompare
description: Compare GPU kernel benchmarks, comment on the pull request, and fail on regressions.

inputs:
  command:
    description: Your usual benchmark command, which is run on this checkout and on base.
    default: ""
  against:
    description: The branch or commit that command is measured against. It needs fetch-depth 0.
    default: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref || github.event.repository.default_branch) }}
  head:
    description: Instead of a command, head's results. Each line is a file, folder or glob.
    default: ""
  base:
    description: Base's results, in the same way. Without a base, head's recommendations are audited.
    default: ""
  combine:
    description: Instead of a command, a folder with the results of a matrix's legs.
    default: ""
  head-command:
    description: Instead of one command for both sides, a shell line that benchmarks head.
    default: ""
  base-command:
    description: A shell line that benchmarks base.
    default: ""
  args:
    description: More options, quoted as in a shell, such as --threshold 3% --fail-on backfired.
    default: ""
  comment:
    description: always, notable (only once there is something to say) or never.
    default: always
  comment-id:
    description: Keeps this job's comment apart from another's.
    default: default
  report-dir:
    description: Where result.json and report.html are written.
    default: benchcompare-report
  token:
    description: A token that may comment on pull requests.
    default: ${{ github.token }}
  python:
    description: A Python 3.11 or later.
    default: python3

outputs:
  passed:
    description: true or false.
    value: ${{ steps.compare.outputs.passed }}
  status:
    description: pass, undecided or fail.
    value: ${{ steps.compare.outputs.status }}
  headline:
    description: The one-line answer.
    value: ${{ steps.compare.outputs.headline }}
  regressed:
    description: How many kernels regressed.
    value: ${{ steps.compare.outputs.regressed }}
  backfired:
    description: How many recommendations backfired.
    value: ${{ steps.compare.outputs.backfired }}

runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        venv="$RUNNER_TEMP/benchcompare-venv"
        if [ ! -x "$venv/bin/benchcompare" ]; then
          "$PYTHON" -m venv "$venv"
          "$venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        fi

    - name: Compare
      id: compare
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        AGAINST: ${{ inputs.against }}
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        COMBINE: ${{ inputs.combine }}
        BASE_COMMAND: ${{ inputs.base-command }}
        HEAD_COMMAND: ${{ inputs.head-command }}
        ARGS: ${{ inputs.args }}
        REPORT_DIR: ${{ inputs.report-dir }}
      # Status 1 is the gate's, which the last step gives once the comment is posted.
      run: '"$RUNNER_TEMP/benchcompare-venv/bin/python" -P -m benchcompare.cli.action || test $? = 1'

    - name: Comment
      # A fork's or Dependabot's token cannot comment; see the workflow_run recipe.
      if: >-
        inputs.comment != 'never' &&
        github.event.pull_request.head.repo.full_name == github.repository &&
        github.actor != 'dependabot[bot]'
      shell: bash
      env:
        BENCHCOMPARE_TOKEN: ${{ inputs.token }}
        WHEN: ${{ inputs.comment }}
        COMMENT_ID: ${{ inputs.comment-id }}
        REPORT_DIR: ${{ inputs.report-dir }}
      run: |
        words=(--id "$COMMENT_ID" --report-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID")
        if [ "$WHEN" = notable ]; then words+=(--only-if-notable); fi
        "$RUNNER_TEMP/benchcompare-venv/bin/benchcompare" comment "$REPORT_DIR/result.json" "${words[@]}" ||
          echo "::warning title=benchcompare::The comment could not be posted. The report is in the job summary."

    - name: Gate
      shell: bash
      env:
        PASSED: ${{ steps.compare.outputs.passed }}
      run: test "$PASSED" = true
