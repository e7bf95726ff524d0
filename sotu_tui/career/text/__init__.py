"""Rule-based reading of résumés and job postings, in Portuguese and English. Every piece keeps its words."""
