"""Small inputs for tests."""

import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "examples" / "invented-abstracts.xml"
MINERAI = [sys.executable, "-m", "minerai"]
RECORD_KINDS = ("documents", "mentions", "statements", "edges")


def citation(pmid, abstract, *, title="A study.", year=2020, revised=None, version=1, extra=""):
    date = "<DateRevised><Year>{}</Year><Month>{}</Month><Day>{}</Day></DateRevised>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"{date.format(*revised.split('-')) if revised else ''}<Article>"
        f"<Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue></Journal>"
        f"<ArticleTitle>{escape(title)}</ArticleTitle>"
        f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>"
        f"</Article>{extra}</MedlineCitation></PubmedArticle>\n"
    )


def retraction_of(pmid):
    link = f'<CommentsCorrections RefType="RetractionOf"><PMID>{pmid}</PMID></CommentsCorrections>'
    return f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"


def deletion(pmid):
    return f'<DeleteCitation><PMID Version="1">{pmid}</PMID></DeleteCitation>\n'


def write_xml(path, *records):
    path.write_text(f"<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n", "utf-8")
    return path


def dump(graph):
    return {what: list(graph.export(what)) for what in RECORD_KINDS}


def run(*arguments, **options):
    return subprocess.run([*MINERAI, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def agreement(first, second):
    """The share of two sets' members that the other set has too."""
    return 2 * len(first & second) / (len(first) + len(second))
