"""Tell what was only suggested, or was turned down, from what a team holds true."""

from itertools import groupby, pairwise

from ingest.extraction.sections import section_of
from ingest.extraction.sentences import Sentence
from memory.text.inference.cues import Cues

_CUES = Cues(
    {
        "proposal": """suggest, suggests, suggested, my suggestion, suggestion :, propose, proposes,
            proposed, my proposal, proposal :, proposal is, proposal was, i recommend,
            would recommend, my recommendation, recommended using, recommended switching,
            recommended moving, recommended that, assistant recommended, agent recommended,
            we could, you could, i could, we might, you might, might want, maybe, perhaps,
            how about, what about, what if, why not, why do not we, should we, shall we, shall i,
            should i, could we, can we, one option, another option, is an option, ^ option, ^ idea,
            ^ alternatively, ^ consider, we considered, was considered, are considering,
            thinking about, thinking of, floated, pitched, want me to, would you like,
            would be better, would be a, think we should, wanted to use, wanted to switch,
            wanted to move""",
        "inability": "could not, could never",
        "plan": "let us, we should, you should, i will, we will, i would, we can, i can",
        "praise": """best fit, good fit, better fit, great fit, best choice, good choice,
            better choice, best option, better option, is ideal, way to go""",
        "taste": "i prefer, i like, i usually, i tend, i think, i believe, my preference, my view",
        "verdict": """decided, chose, chosen, agreed, went with, going with, settled on, opted,
            picked, stay on, stay with, stayed, staying, stick with, sticking with, stuck with,
            we keep, we kept, prefer, prefers, ruled out, rejected, declined, said no, vetoed""",
        "refusal": """^ no, ^ nope, ^ nah, ^ do not $, ^ do not do, ^ please do not, let us not,
            rather not, absolutely not, definitely not, no thanks, no way, ^ not now, ^ not that,
            not going to, not doing, not want that, not want to, not think so, not like that,
            not like it, not a fan, not convinced, not need, not a good, too complex, too heavy,
            too risky, bad idea, disagree, that is wrong, that s wrong, that s not, that is not,
            overkill, ^ veto, hard no, ^ hmm no, ^ actually no, ^ wait no, ^ stop $, ^ wrong,
            ^ pass $""",
        "staying": """stay on, stay with, staying on, staying with, stick with, sticking with,
            stick to, we are keeping, let us keep""",
        "objection": "instead, rather, not, ^ keep, ^ but",
        "not_refusal": """no problem, no worries, no idea, no objection, no objections, no rush,
            no concerns, no blockers, no need to apologise, no need to apologize""",
        "dismissal": """said no, turned it down, turned that down, turned this down, rejected it,
            rejected that, rejected this, rejected the idea, it was rejected, that was rejected,
            this was rejected, idea was rejected, ^ rejected $, declined $, declined it,
            declined that, declined and, declined because, against it, against that, vetoed it,
            vetoed that, ruled it out, ruled that out, dropped the idea, scratch that,
            never mind""",
        "consent": """^ yes, ^ yep, ^ yeah, ^ agreed, ^ sounds good, ^ do it, go ahead, ^ good idea,
            ^ approved, let us do that, let us do it""",
    }
)
_PROPOSING = frozenset({"proposal", "plan", "praise"})


def is_proposal(sentence: Sentence) -> bool:
    """Whether it puts an idea forward without saying what became of it."""
    cues = _cues(sentence)
    return "proposal" in cues and not cues & {"verdict", "inability"}


def is_advice(sentence: Sentence) -> bool:
    """An assistant's "let's use X" binds nobody until a person agrees."""
    return sentence.is_assistants and bool(_cues(sentence) & {"plan", "praise", "taste"})


def is_asserted(sentence: Sentence) -> bool:
    return not (sentence.is_question or is_proposal(sentence) or is_advice(sentence))


def rejected_among(sentences: list[Sentence]) -> set[Sentence]:
    rejected = {
        sentence
        for sentence in sentences
        if section_of(sentence) == "rejected" and "verdict" not in _cues(sentence)
    }
    for _, group in groupby(sentences, key=lambda sentence: sentence.speaker):
        rejected.update(_dismissed(list(group)))
    for turn, reply in pairwise(turns_of(sentences)):
        rejected.update(_refused(turn, reply))
    return rejected


def accepted_among(sentences: list[Sentence]) -> set[Sentence]:
    """Proposals that the next speaker plainly agreed to."""
    accepted = set()
    for turn, reply in pairwise(turns_of(sentences)):
        proposals = [s for s in turn if (is_proposal(s) or is_advice(s)) and not s.is_question]
        proposals = [s for s in proposals if "will" not in s.words]  # That only announces work.
        if len(proposals) == 1 and "consent" in _cues(reply[0]) and "but" not in reply[0].words:
            accepted.add(proposals[0])
    return accepted


def turns_of(sentences: list[Sentence]) -> list[list[Sentence]]:
    return [list(turn) for _, turn in groupby(sentences, key=lambda said: said.speaker)]


def _dismissed(narrative: list[Sentence]) -> list[Sentence]:
    """What "We said no" points back at: a proposal with its reasons, or the last sentence."""
    dismissed: list[Sentence] = []
    for position, sentence in enumerate(narrative):
        if "dismissal" in _cues(sentence) and "proposal" not in _cues(sentence):
            recent = narrative[max(position - 3, 0) : position]
            dismissed += _from_proposal_on(recent) or recent[-1:]
    return [sentence for sentence in dismissed if "verdict" not in _cues(sentence)]


def _refused(turn: list[Sentence], reply: list[Sentence]) -> list[Sentence]:
    cues = _cues(reply[0]).union(*(_cues(said) & {"staying", "dismissal"} for said in reply[1:2]))
    if cues & {"consent", "not_refusal"} and "staying" not in cues:
        return []
    proposed = _from_proposal_on(turn)
    is_overruled = "staying" in cues and turn[0].is_assistants
    if not is_overruled and not cues & {"refusal", "dismissal"}:
        return proposed if cues & {"staying", "objection"} else []
    if proposed:
        return [said for said in turn if said in proposed or said.node is proposed[0].node]
    # A "no" after "Anything else?" answers that question only.
    return [] if turn[-1].is_question else turn


def _from_proposal_on(sentences: list[Sentence]) -> list[Sentence]:
    proposing = (n for n, said in enumerate(sentences) if _cues(said) & _PROPOSING)
    return sentences[next(proposing, len(sentences)) :]


def _cues(sentence: Sentence) -> set[str]:
    return set(_CUES.find(sentence.words))
