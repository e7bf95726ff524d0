"""Fallbacks that read a code repository, and a profile that lists several."""

import re
from pathlib import PurePosixPath

from sotu_tui.career.fallbacks.fit import doubt_about_skill
from sotu_tui.career.fallbacks.labels import add_domain, domains_in
from sotu_tui.career.fallbacks.patterns import LINK
from sotu_tui.prose.statements import plain, sentences, text_lines
from sotu_tui.tasks.draft import Draft

_EXTENSIONS = {
    "Python": "py ipynb",
    "JavaScript": "js jsx mjs",
    "TypeScript": "ts tsx",
    "Java": "java",
    "Kotlin": "kt kts",
    "Swift": "swift",
    "Go": "go",
    "Rust": "rs",
    "C": "c",
    "C++": "cpp cc hpp",
    "C#": "cs",
    "PHP": "php",
    "Ruby": "rb",
    "R": "r rmd",
    "Julia": "jl",
    "Scala": "scala",
    "Elixir": "ex exs",
    "Dart": "dart",
    "Lua": "lua",
    "SQL": "sql",
    "Shell": "sh bash",
    "HTML": "html",
    "CSS": "css scss",
    "TeX": "tex",
    "Terraform": "tf",
}
CODE_LANGUAGES = tuple(_EXTENSIONS)
_LANGUAGE_OF = {f".{suffix}": name for name, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}
_NAMED = {
    name: re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w+#$&-])", re.IGNORECASE if len(name) > 2 else 0)
    for name in _EXTENSIONS
}
_PRACTICES = {
    "readme": r"(?:^|/)(?:readme|leia-?me)\b",
    "license": r"(?:^|/)(?:licen[cs][ea]|copying)\b",
    "tests": r"(?:^|/)(?:tests?|testes|specs?|__tests__)(?:/|$)|(?:^|/)test_\w|[._](?:test|spec)\.\w+$",
    "ci": r"\.github/workflows|\.gitlab-ci|\.circleci|jenkinsfile|azure-pipelines|\.travis\.yml"
    r"|^(?:ci|tests?|build)\.ya?ml$",  # a tree shows no folder beside the name
    "documentation": r"(?:^|/)docs?(?:/|$)|mkdocs\.yml",
    "containers": r"dockerfile|containerfile|compose\.ya?ml",
    "dependencies": r"pyproject\.toml|requirements\w*\.txt|package\.json|go\.mod|cargo\.toml"
    r"|pom\.xml|build\.gradle"
    r"|gemfile|composer\.json",
}
PRACTICES = tuple(_PRACTICES)
_SECRET_FILE = re.compile(r"(?:^|/)(?:\.env|id_rsa|id_ed25519|credentials\.json|[^/]+\.(?:pem|p12|pfx))$")
_FILE_LABEL = re.compile(r"(?i)^(?:(?:readme|leia-?me)[\w.]*|[\w/.-]+\.\w{1,5}) ?: ?")
_PROSE = re.compile(r"[^=<>{}\[\];]+")
_NO_DESCRIPTION = re.compile(
    r"\W*(?:(?:table of )?contents|indice|sumario|note|nota|notice|warning|aviso|atencao|important\w*|status"
    r"|deprecated|update|todo|copyright|licen\w+|build|badges?)\b ?[:!(]|!|\W*(?:see|veja|click|clique"
    r"|please)\b"
)
_NO_BIO = re.compile(
    r"(?:[A-ZÀ-Ý][\w.'-]* ?){1,4}(?:\(.*\))?|@?[\w-]+|.*\b(?:Repositories|[Ff]ollowers|seguidores)\b.*\d.*"
)
_GREETING = re.compile(r"\W*(?:hi|hello|hey|welcome|ola|oi|bem-vind[oa]|eu sou [oa] \w+$|i'm \w+$)\b")
_FORK = re.compile(r"[(\[,] ?fork(?:ed)? ?[)\],;]|\bforked from\b|\bfork (?:of|de|do|da)\b|\bfork: true\b")


def _paths(text: str) -> list[str]:
    return [path for word in re.split(r"[\s,;|]+", text) if re.search(r"\w", path := word.strip("│├└─\"'"))]


def languages_in(text: str) -> list[str]:
    """By file extension or by name."""
    by_suffix = (_LANGUAGE_OF.get(PurePosixPath(path.lower().rstrip(".")).suffix) for path in _paths(text))
    by_name = (name for name, pattern in _NAMED.items() if pattern.search(text))
    return list(dict.fromkeys(filter(None, (*by_suffix, *by_name))))


def practices_in(text: str) -> list[str]:
    paths = _paths(text.lower())
    return [name for name, pattern in _PRACTICES.items() if any(re.search(pattern, path) for path in paths)]


def analyse_repository(draft: Draft) -> None:
    for sentence in draft.material.sentences(*draft.input("repository_structure")):
        for language in languages_in(sentence.stated):
            draft.add("languages", language, sentence)
        for practice in practices_in(sentence.stated):
            draft.add("practices", practice, sentence)
            draft.found(practice)
        for path in _paths(sentence.stated):
            if _SECRET_FILE.search(path.lower()):
                draft.warn("secret_files")
            elif PurePosixPath(path).suffix:
                draft.add("files", path, sentence)
    quoted = " ".join(
        re.findall(
            r"(?m)^> ?(?:\W*\w+\W*:|\[!).*", "".join(one.text for one in draft.input("selected_files"))
        )
    )
    for sentence in draft.material.sentences(*draft.input("selected_files")):
        text = _FILE_LABEL.sub("", sentence.text)
        if _NO_DESCRIPTION.match(plain(text)) or text in quoted:
            continue
        if len(text.split()) >= 3 and _PROSE.fullmatch(text) and sentence.stated == sentence.text:
            draft.add("description", text, sentence)


def analyse_profile(draft: Draft) -> None:
    for sentence in draft.material.sentences(*draft.input("profile_text")):
        is_other = _GREETING.match(plain(sentence.text)) or _NO_BIO.fullmatch(sentence.text)
        if not is_other or domains_in(sentence.text):
            draft.add("bio", sentence.text, sentence)
    # A repository's line may have several sentences: "x: a fork of y. Ruby, 3 stars".
    lines = [line.text for source in draft.inputs for line in text_lines(draft.material.text(source))]
    forked = {one for line in lines if _FORK.search(plain(line)) for one in sentences(line)}
    openings = {next(sentences(line)) for line in lines}
    own = [sentence for sentence in draft.sentences if sentence.text not in forked]
    if len(own) < len(draft.sentences):
        draft.warn("forks_left_out")
    for sentence in own:
        for language in languages_in(LINK.sub("", sentence.stated)):
            if not doubt_about_skill(language, sentence, draft.material):
                draft.add("languages", language, sentence)
        if sentence.source in draft.input("repositories") and (
            sentence.text in openings or ":" in sentence.text
        ):
            draft.add("projects", sentence.text, sentence)
    draft.add_matches("links", LINK, own)
    add_domain(draft, own)
