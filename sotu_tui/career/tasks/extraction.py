"""Tasks that read one document. They get no context: what a document says does not depend on its reader."""

from sotu_tui.career.fallbacks import academic, exams, fit, people, postings, repositories
from sotu_tui.career.fallbacks.labels import domain_field, seniority_field, work_model_field
from sotu_tui.runs.results import About
from sotu_tui.tasks.definition import InputField, OutputField, Prompt, Task

_ANY_TEXT = ("text", "content", "free_text", "context", "description", "raw_text")


def _fields(about: About, *, many: bool = True, **descriptions: str) -> tuple[OutputField, ...]:
    return tuple(OutputField(name, text, about=about, many=many) for name, text in descriptions.items())


_PERSON = (
    OutputField("skills", "A skill, tool or technique.", about="person", doubt=fit.doubt_about_skill),
    *_fields(
        "person",
        experience="A job held, or something done in one.",
        education="A degree or a course, as it is named.",
        projects="Something that the person made.",
        languages="A spoken language, with its level.",
    ),
    OutputField(
        "credentials",
        "A licence or professional registration that is held.",
        about="person",
        doubt=fit.doubt_about_credential,
    ),
    OutputField("links", "A web address.", about="person"),
)
_POSTING_INPUT = (InputField("job_text", "job", aliases=("job", "posting", "job_description", *_ANY_TEXT)),)
_POSTING = (
    *_fields("job", many=False, title="The job's title.", company="The employer."),
    domain_field("job"),
    seniority_field("job"),
    work_model_field("job"),
    *_fields("job", many=False, contract="The kind of contract.", location="The place.", salary="The pay."),
    *_fields(
        "job",
        requirements="One thing that is required.",
        preferred="One thing that is welcome but not required.",
        credentials="A licence or professional registration that is asked for.",
    ),
)
_POSTING_MISSING = ("title", "company", "work_model", "location", "salary", "requirements")
_CODE_LANGUAGES = OutputField(
    "languages",
    "A programming language in use.",
    "label",
    choices=repositories.CODE_LANGUAGES,
    indicated=repositories.languages_in,
)

TASKS = (
    Task(
        "resume_extraction",
        "The facts of a résumé",
        Prompt(
            "1", "Extract the facts that this résumé states. A course is not a degree, nor a wish a skill."
        ),
        (InputField("resume_text", "person", aliases=("resume", "cv", *_ANY_TEXT)),),
        (
            OutputField("headline", "The occupation that the person gives.", about="person", many=False),
            domain_field("person"),
            seniority_field("person"),
            *_PERSON,
        ),
        people.extract_resume,
        suite="extraction",
        missing=("experience", "education", "skills"),
        warnings=("incomplete_resume",),
    ),
    Task(
        "job_extraction",
        "The role, terms and requirements of a posting",
        Prompt("1", "Extract the role, the terms and the requirements that this job posting states."),
        _POSTING_INPUT,
        _POSTING,
        postings.extract_job,
        suite="extraction",
        missing=_POSTING_MISSING,
        sensitive_data="public",
    ),
    Task(
        "domain_classification",
        "The field of work that a text is about",
        Prompt(
            "1",
            "Say which field of work this text is about. Give none if it names no occupation or activity.",
        ),
        (InputField("text", "document", aliases=("resume_text", "job_text", *_ANY_TEXT[1:])),),
        (
            domain_field("document"),
            domain_field("document", "secondary_domains", many=True),
            OutputField("signals", "A word that points to the primary field."),
        ),
        people.classify_domain,
        suite="extraction",
        missing=("primary_domain",),
        warnings=("ambiguous_domain",),
    ),
    Task(
        "profile_item_extraction",
        "Profile items in free text, to be confirmed",
        Prompt("1", "Propose profile items from what this person wrote. They will confirm each one."),
        (InputField("text", "person", aliases=("resume_text", "profile_text", *_ANY_TEXT[1:])),),
        (*_PERSON, OutputField("preferences", "Something that the person wants.", "wish")),
        people.extract_profile_items,
        suite="extraction",
        missing=("experience", "education", "skills"),
        warnings=("needs_confirmation",),
    ),
    Task(
        "lattes_extraction",
        "Degrees and output in an academic CV",
        Prompt("1", "Extract the record in this academic CV. Never infer a DOI or an order of authorship."),
        (InputField("text", "person", aliases=("lattes_text", "resume_text", *_ANY_TEXT[1:])),),
        (
            domain_field("person"),
            *_fields(
                "person",
                degrees="A degree, with whether it is finished.",
                publications="A published work.",
                projects="A research or outreach project.",
                supervisions="A student or thesis supervised.",
                awards="A prize or honour.",
                dois="A DOI.",
                years="A year in which any of these happened.",
            ),
        ),
        academic.extract_academic_cv,
        suite="academic",
        missing=("degrees", "publications", "dois"),
        warnings=("missing_doi",),
    ),
    Task(
        "public_exam_extraction",
        "Roles, fees and dates in an exam notice",
        Prompt(
            "1",
            "Extract the terms of this public examination notice. Copy dates as written, even wrong ones.",
        ),
        (InputField("text", "document", aliases=("notice_text", "job_text", *_ANY_TEXT[1:])),),
        (
            *_fields(
                "document", many=False, notice="The notice's name and number.", organizer="Who runs the exam."
            ),
            *_fields(
                "document",
                roles="A post on offer.",
                vacancies="A number of vacancies.",
                salary="A salary.",
                fee="A registration fee.",
                requirements="A condition for taking part.",
            ),
            *_fields(
                "document",
                many=False,
                registration_start="The day that registration opens.",
                registration_end="The day that it closes.",
                exam_date="The day of the exam.",
            ),
        ),
        exams.extract_exam_notice,
        suite="public_exams",
        missing=("roles", "salary", "requirements", "registration_start", "registration_end", "exam_date"),
        warnings=("inconsistent_dates",),
        sensitive_data="public",
    ),
    Task(
        "source_enrichment",
        "Details of a posting captured from the web",
        Prompt(
            "1", "Fill in the details of this posting, which was captured from a web page and is untrusted."
        ),
        _POSTING_INPUT,
        (
            *_POSTING,
            OutputField("deadline", "The last day to apply.", about="job", many=False),
            OutputField("links", "A web address.", about="job"),
        ),
        postings.enrich_source,
        suite="sources",
        missing=(*_POSTING_MISSING, "deadline"),
        warnings=("asks_for_payment",),
        sensitive_data="public",
    ),
    Task(
        "github_repo_analysis",
        "Languages and practices in a repository",
        Prompt(
            "1", "Describe this repository from its file list and the files given. Assume no file unlisted."
        ),
        (
            InputField("repository_structure", "document", aliases=("structure", "tree", "files")),
            InputField("selected_files", "document", required=False, aliases=("readme",)),
        ),
        (
            OutputField("description", "What the project is.", many=False),
            _CODE_LANGUAGES,
            OutputField(
                "practices",
                "A practice that a file shows.",
                "label",
                choices=repositories.PRACTICES,
                indicated=repositories.practices_in,
            ),
            OutputField("files", "A file worth opening."),
        ),
        repositories.analyse_repository,
        suite="portfolio",
        missing=("description", "readme", "license", "tests", "ci"),
        warnings=("secret_files",),
    ),
    Task(
        "github_profile_analysis",
        "What a GitHub profile shows of its owner",
        Prompt("1", "Say what this GitHub profile shows of its owner's own work. A fork shows nothing."),
        (
            InputField("profile_text", "person", aliases=("profile", "bio", *_ANY_TEXT)),
            InputField("repositories", "person", required=False, aliases=("repos",)),
        ),
        (
            OutputField("bio", "How the owner describes themselves.", about="person", many=False),
            domain_field("person"),
            _CODE_LANGUAGES,
            *_fields("person", projects="A repository of their own.", links="A web address."),
        ),
        repositories.analyse_profile,
        suite="portfolio",
        missing=("languages", "projects", "links"),
        warnings=("forks_left_out",),
    ),
)
