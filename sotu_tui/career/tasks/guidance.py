"""Tasks that weigh a person's evidence and wishes, with profile and memory as the scenario allows."""

from sotu_tui.career.fallbacks import fit, wishes
from sotu_tui.career.fallbacks.labels import work_model_field
from sotu_tui.tasks.definition import InputField, OutputField, Prompt, Task

_JOB_NAMES = ("job", "posting", "job_description", "target_job", "target_role")
_RESUME_NAMES = ("resume", "cv", "evidence_text", "profile_text")
_JOB = InputField("job_text", "job", aliases=_JOB_NAMES)
_RESUME = InputField("resume_text", "person", aliases=_RESUME_NAMES)
_MATCHED = OutputField("matched", "A requirement that the person meets.", "match")
_GAPS = OutputField("gaps", "A requirement that the person does not meet.", "gap")
_TO_CHECK = OutputField(
    "to_check", "A requirement that the person may or may not meet.", "gap", accepts_doubt=True
)
_RELATED = OutputField("related", "A fact that is near what is asked, but does not meet it.", about="person")

TASKS = (
    Task(
        "match_explanation",
        "Requirements met and unmet, with evidence",
        Prompt("1", "Explain how this person matches the posting, one requirement at a time."),
        (_RESUME, _JOB),
        (
            _MATCHED,
            _GAPS,
            _TO_CHECK,
            OutputField(
                "evidence", "A fact that meets a requirement.", about="person", objection=fit.drops_status
            ),
            _RELATED,
        ),
        fit.explain_match,
        suite="matching",
        missing=("requirements", "evidence"),
        warnings=("seniority_mismatch",),
        context_purpose="match",
    ),
    Task(
        "ats_review",
        "Keywords that a résumé has, could add, and lacks",
        Prompt("1", "Review this résumé as an applicant tracking system would for the posting."),
        (_RESUME, _JOB),
        (
            OutputField("present", "A requirement that the résumé itself shows.", "match", input_only=True),
            OutputField("addable", "A requirement that only the profile or memory shows.", "match"),
            OutputField("missing", "A requirement that nothing shows.", "gap"),
            _TO_CHECK,
        ),
        fit.review_for_ats,
        suite="matching",
        missing=("requirements", "experience", "education", "skills", "dates", "measured_results"),
        warnings=("unevidenced_requirements",),
        context_purpose="tailoring",
    ),
    Task(
        "resume_tailor",
        "What to bring forward for a posting",
        Prompt(
            "1",
            "Choose what this person should bring forward for the posting. Add nothing and inflate nothing.",
        ),
        (_JOB, InputField("evidence_text", "person", aliases=("resume_text", "resume", "cv", "evidence"))),
        (
            OutputField(
                "highlights", "A fact that belongs near the top.", about="person", objection=fit.overstates
            ),
            OutputField("keywords", "A requirement that the résumé can honestly name.", "match"),
            OutputField(
                "actions",
                "A requirement that is met and should open the résumé.",
                "match",
                wording=("Use the posting's words near the top: {}", "Use as palavras da vaga no início: {}"),
            ),
            _RELATED,
            _GAPS,
            _TO_CHECK,
        ),
        fit.tailor_resume,
        suite="matching",
        missing=("requirements", "highlights", "measured_results"),
        warnings=("unevidenced_requirements",),
        context_purpose="tailoring",
    ),
    Task(
        "wishlist_builder",
        "Search criteria from what a person wants",
        Prompt(
            "1", "Turn what this person wants into criteria for a job search. They will confirm each one."
        ),
        (InputField("free_text", "preference", aliases=("text", "context", "wishlist_text", "preferences")),),
        (
            OutputField("target_roles", "A role or field to look for.", "wish"),
            work_model_field("preference", "work_models", many=True),
            OutputField("contracts", "A kind of contract.", "wish"),
            OutputField("locations", "A place.", "wish"),
            OutputField("salary", "The pay wished for.", "wish", many=False),
            OutputField("exclusions", "Something to rule out.", "refusal"),
        ),
        wishes.build_wishlist,
        suite="search",
        missing=("target_roles", "work_models", "locations", "salary"),
        warnings=("needs_confirmation",),
        context_purpose="preferences",
    ),
    Task(
        "radar_explanation",
        "Why a posting suits a person's wishes, or not",
        Prompt("1", "Explain why this posting came up for this person, and what speaks against it."),
        (
            _JOB,
            InputField(
                "wishlist_text", "preference", False, ("wishlist", "preferences", "free_text", "context")
            ),
            InputField("resume_text", "person", False, _RESUME_NAMES),
        ),
        (
            OutputField("reasons", "Something wished for that the posting offers.", "wish", in_posting=True),
            OutputField("conflicts", "Something ruled out that the posting has.", "refusal", in_posting=True),
            _MATCHED,
            _GAPS,
            _TO_CHECK,
        ),
        wishes.explain_radar,
        suite="search",
        missing=("preferences", "requirements"),
        warnings=("work_model_mismatch", "pay_below_wish"),
        context_purpose="match",
    ),
    Task(
        "portfolio_gap_analysis",
        "What a portfolio does not yet show",
        Prompt(
            "1",
            "Say what this portfolio shows of what the posting asks, and what a next project should show.",
        ),
        (
            InputField(
                "portfolio_text", "person", aliases=("portfolio", "projects", "evidence_text", "text")
            ),
            _JOB,
        ),
        (
            OutputField("demonstrated", "A requirement that the person's work shows.", "match"),
            _GAPS,
            _TO_CHECK,
            OutputField(
                "next_steps",
                "An unmet requirement that a project could show.",
                "gap",
                accepts_doubt=True,
                wording=("Make a project that shows: {}", "Faça um projeto que demonstre: {}"),
            ),
        ),
        fit.find_portfolio_gaps,
        suite="portfolio",
        missing=("requirements", "links", "measured_results"),
        context_purpose="portfolio",
    ),
    Task(
        "career_advice",
        "Strengths, goals and next steps",
        Prompt(
            "1", "Set out this person's strengths, goals and next steps. Call no experience more than it was."
        ),
        (
            InputField("context", "person", aliases=("text", "free_text", "resume_text", "profile_text")),
            InputField("goal", "preference", False, ("question", "goals")),
            InputField("job_text", "job", False, _JOB_NAMES),
        ),
        (
            OutputField(
                "strengths",
                "Something that the person has done or knows.",
                about="person",
                objection=fit.overstates,
            ),
            OutputField("goals", "Something that they want.", "wish"),
            OutputField("constraints", "A limit that they state, in full."),
            OutputField(
                "research",
                "A role that they want.",
                "wish",
                wording=(
                    "Check your strengths against real postings for: {}",
                    "Compare seus pontos fortes com vagas reais de: {}",
                ),
            ),
            OutputField(
                "lead_with",
                "A requirement that they meet.",
                "match",
                wording=("When you apply, lead with: {}", "Ao se candidatar, comece por: {}"),
            ),
            OutputField(
                "next_steps",
                "A requirement that they do not yet meet.",
                "gap",
                accepts_doubt=True,
                wording=("Build evidence of: {}", "Construa evidência de: {}"),
            ),
        ),
        wishes.advise,
        suite="advice",
        missing=("strengths", "goals", "target_posting", "measured_results"),
        context_purpose="advice",
    ),
)
