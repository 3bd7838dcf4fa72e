"""The benchmarks of questions, bug reports and pasted text: their measures and their data."""

import pytest

from benchmarks.harness import metrics
from benchmarks.harness.metrics import Place
from benchmarks.sets import pasted_sets, reports, typed_sets
from benchmarks.sets.applications import APPLICATIONS, MORE_APPLICATIONS
from benchmarks.sets.corpus import Corpus, Query, Repository
from tests.support.sandbox import write_files

PATCH = """\
diff --git a/src/a.c b/src/a.c
--- a/src/a.c
+++ b/src/a.c
@@ -10,4 +10,4 @@
 kept
-removed
 kept
+added
 kept
diff --git a/src/new.c b/src/new.c
new file mode 100644
--- /dev/null
+++ b/src/new.c
@@ -0,0 +1 @@
+added
diff --git a/single_include/all.h b/single_include/all.h
--- a/single_include/all.h
+++ b/single_include/all.h
@@ -1 +1,2 @@
+added
 kept
"""


def test_the_sets_are_whole_and_apart():
    assert sum(len(each.questions) for each in APPLICATIONS.values()) == 392
    assert APPLICATIONS.keys().isdisjoint(MORE_APPLICATIONS)
    assert sum(len(project.ids) for project in reports.PROJECTS.values()) == 377


@pytest.mark.parametrize(("line", "met"), [(9, 0), (10, 1), (49, 1), (50, 0)])
def test_first_reads_forty_lines_of_the_first_hit(line, met):
    assert metrics.first_met([Place("a.py", 10, 90), Place("a.py", 1, 9)], [Place("a.py", line, line)]) == met


def test_a_question_needs_any_of_its_files_and_a_report_all_that_fit():
    hits = [Place(path, line, line) for line, path in enumerate("aabcd", 1)]
    targets = [Place("a", 90, 90), Place("c", 90, 90)]
    assert [metrics.all_files_within(hits, targets, count) for count in (1, 2, 3)] == [1, 0, 1]
    assert [metrics.any_file_within(hits, targets[1:], count) for count in (2, 3)] == [0, 1]


def test_the_targets_of_a_fix_are_the_lines_that_it_removes_or_adds_after():
    source = (Place("src/a.c", 11, 11), Place("src/a.c", 12, 12))
    assert reports.changed_lines(PATCH, only_source=True) == source
    assert reports.changed_lines(PATCH, only_source=False) == (*source, Place("single_include/all.h", 1, 1))


def test_one_folder_moves_from_commit_to_commit(box):
    trees = [{"kept.c": "1", "changed.c": "1", "turns/old.c": "1"}, {"kept.c": "1", "changed.c": "2", "turns": "2"}]
    box.git("init")
    visits = []
    for files in trees:
        box.git("rm", "-rq", "--ignore-unmatch", ".")
        box.write(files)
        box.git("add", ".")
        box.git("commit", "-m", "Change")
        repository = Repository("app", "c", "acme/app", box.git("rev-parse", "HEAD").strip(), "")
        visits.append(reports.Report("", repository, Query("", "", ())))
    data, folder = Corpus(work=box.cache, git_url=box.root.as_uri()), box.home / "tree"
    changes = []
    for files, (_, changed) in zip(trees, reports.visit(data, visits, folder), strict=True):
        assert {
            path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
        } == files
        changes.append(changed)
    assert changes[1] == ["changed.c", "turns", "turns/old.c"]


def test_each_kind_of_pasted_text_is_made_and_answered(box):
    source = 'def {0}(a):\n b = one(a)\n c = two(b)\n log.error("the {0} step gave no result")\n return three(c)\n'
    write_files(box.root, {f"app/{name}.py": source.format(name) for name in ("load", "check", "price", "ship")})
    queries, editor = typed_sets.build(box.root, 1, kinds=pasted_sets.KINDS), box.serve()
    assert [query.kind for query in queries] == list(pasted_sets.KINDS)
    assert [editor.paths(query.text)[:1] for query in queries] == [[query.targets[0].path] for query in queries]
