"""Which diagnosis each subject's failures get."""

from sotu_tui.evaluation.diagnosis import Diagnoser
from sotu_tui.evaluation.memory_diagnosis import MemoryDiagnoser
from sotu_tui.subjects import Subject

DIAGNOSERS: dict[Subject, type[Diagnoser]] = {Subject.TOOLS: Diagnoser, Subject.MEMORY: MemoryDiagnoser}
