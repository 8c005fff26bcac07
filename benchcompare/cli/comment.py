"""`benchcompare comment`."""

from __future__ import annotations

import click
from click import option

from benchcompare.cli import options as shared


@shared.command
@click.argument("result", metavar="RESULT.json")
@option("--id", "name", default="default", help="Keeps one job's comment apart from another's.")
@option("--report-url", metavar="URL", help="Where the full report is, for a link.")
@option("--only-if-notable", is_flag=True, help="Post nothing new while there is nothing to say.")
@option("--dry-run", is_flag=True, help="Print the comment, and contact no server.")
@option("--forge", type=click.Choice(["github", "gitlab", "gitea"]), help="gitea is Forgejo too.")
@option("--api-url", metavar="URL", help="The API's root, such as https://HOST/api/v1.")
@option("--repo", metavar="OWNER/NAME", help="The repository, or a GitLab project id.")
@option("--pr", metavar="NUMBER", type=click.IntRange(1), help="The pull or merge request.")
@option("--author", metavar="LOGIN", help="Who the token posts as, if it cannot look that up.")
def command(
    result: str,
    name: str,
    report_url: str | None,
    only_if_notable: bool,
    dry_run: bool,
    forge: str | None,
    api_url: str | None,
    repo: str | None,
    pr: int | None,
    author: str | None,
) -> int:
    """Post RESULT.json as one pull-request comment, and update it in place from then on.

    In CI, the job's own variables say which pull request it is. Put the token in
    BENCHCOMPARE_TOKEN, GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN. The exit status is 0
    once the comment is posted, whatever the gate said.

    \b
    Examples:
      benchcompare base.json head.json -o result.json; benchcompare comment result.json
      benchcompare comment result.json --id mi300x --only-if-notable
      benchcompare comment result.json --dry-run
    """
    from benchcompare.analysis.saved import load_result
    from benchcompare.cli import console
    from benchcompare.publish.comment import Comment

    comment = Comment.of(load_result(result), name, report_url)
    if dry_run:
        console.show(comment.body)
        return 0
    from benchcompare.publish.forges import connect

    with console.showing_progress(plain_lines=True):
        thread = connect(forge, api_url, repo, pr)
        console.complain(comment.post(thread, author, only_if_notable) if thread else _MOVED_ON)
    return 0


_MOVED_ON = "No open pull request is at the commit that was measured, so nothing was posted."
