"""The wording that tells what a person says of themselves from the rest of a chat."""

import regex

from memory.text.terms import terms


def _pattern(source: str) -> regex.Pattern[str]:
    """A space in it is a space, and a line break is nothing."""
    source = regex.sub(r"\n\s*", "", source).replace("'", "['’]?")
    return regex.compile(source, regex.IGNORECASE)


_AUXILIARY = "(?:can|could|would|will|should|do|does|did|is|are|was|were|have|has|am|may)(?:n't)?"
_QUESTION = rf"""(?:what|how|why|where|who|which|when)(?:'s| \w+)? (?:{_AUXILIARY}|about|to)\b
    |(?:what|how|where|who)'s\b|{_AUXILIARY} (?:you|i|we|it|there|that|this|they|my|u)\b
    |any (?:ideas?|tips?|advice|suggestions?|recommendations?|thoughts?|chance)\b"""
_REQUEST = r"""(?:tell|give|show|find|help|get|send|let|teach|remind|book|make) (?:me|us)\b
    |(?:suggest|recommend|explain|write|rewrite|translate|summari[sz]e|draft|create|generate
    |describe|proofread|calculate|convert|compare|find|help|give|let's)\b
    |(?:book|plan|list|make|check|fix|show|search|look|add|set|send|order|play|edit|review|try|take)
    [ ](?:an?|the|some|my|this|that|these|out|up|for|at|it)\b"""
_JOINING = r"(?:(?:and|but|so|also|now|then|please|just) )*"
_SELF = r"(?:i|i'm|i've|my|we|our)\b"

CLAUSE_END = _pattern(
    rf"""[,;:]\s++|\s*+[—–]\s*+|\s-{{1,2}}\s|(?<=\w)- |\s(?=(?:so|and|but) (?:{_QUESTION}|please))
    |\s(?=(?:because|since) {_SELF})|(?<=\b(?:remember|note|know|forget|mind|mention) that)
    [ ](?={_SELF})|(?<=\w) (?=(?:can|could|would) you\b)"""
)
ASKS = _pattern(rf"^{_JOINING}(?:{_QUESTION}|{_REQUEST})")
PREAMBLE = _pattern(
    rf"""^{_JOINING}(?:(?:don't forget|remember|note|keep in mind|bear in mind)(?: that)?
    |by the way|btw|for (?:the record|context|reference)|so you know|you should know(?: that)?
    |i (?:should|forgot to) mention(?: that)?
    |to be honest|in fact|speaking of \w+|on (?:another|a different) note|guess what)\W*$"""
)
OPENING = _pattern(r"^(?:(?:and|but|so|also|plus|because|since|well|oh|btw|hi|hey|yeah) )+")
SELF = _pattern(r"\b(?:i|i'm|i've|my|we|our|mine|me)\b|^as an? ")
SELF_AS_TOPIC = _pattern(
    r"(?:^|[,;:–—-] |\b(?:but|because|so) )(?:\S+ ){0,3}(?:i|i'm|i've|my|we|our)\b|^as "
)
GUSHES = _pattern(
    r"""\b(?:bring|remind|fill|cheer|warm|inspire|motivate)\w* (?:me|us|my heart|our)\b
    |\b(?:makes?|gives?|keeps?) (?:us|our|me (?:\w+ )?(?:happy|feel\w*|smile|going|joy|peace
    |hope))\b
    |\bwe (?:all|should|can|need to|gotta)\b|\b(?:grateful|thankful|blessed|glad|can't wait
    |fingers crossed)\b"""
)
SPEAKS_FIRST = _pattern(rf"^(?:(?:because|since|as|but|and) )?{_SELF}|^as an? ")
ADDRESSES = _pattern(r"\b(?:you|your|yours|ya|u)\b")
SUPPOSES = _pattern(
    r"""\b(?:what if|hypothetical(?:ly)?|let's (?:say|pretend|imagine|assume)|role-?play
    |in my story)\b
    |^(?:just |now )?(?:suppose|supposing|imagine|pretend|assume|assuming|say (?:that )?i
    |act as)\b"""
)
UNREAL = _pattern(
    r"""^(?:if|unless|maybe|perhaps)\b|\bif (?:i|we) (?:were|was|had|could|ever|won)\b|\bi wish\b
    |\b(?:i|we) (?:might|could|should)\b(?!n|.*\bcould\b)|\bi(?: would|'d) (?:be|have|probably)\b"""
)
TAKES_BACK = _pattern(
    r"^(?:(?:ha)+\W+|lol\W+|no\W+)?(?:i'm |i was )?(?:just |only )?(?:kidding|joking|jk)\b"
)
INSTRUCTS = _pattern(
    r"""^(?:please )?(?:(?:always|never)(?! \w+ing\b)|from now on|in (?:the )?future|going forward
    |call me|stop \w+ing
    |(?:don't|do not) (?:ever|use|suggest|recommend|call|send|include|mention)
    |keep (?:your |the )?(?:answers|replies|responses))\b|\bfrom now on\b
    |\bi(?:'d| would)? (?:prefer|rather)\b"""
)
PREFERS = _pattern(
    r"""\b(?:(?:prefer|love|hate|enjoy|dislike|adore|avoid)s?|rather|favou?rite|fave?|fan of|passion
    |(?:i|we|really|not|n't) likes?|likes|can't stand|(?:am|'m|not|really) into)\b"""
)
# One word of substance is enough after these.
DESCRIBES = _pattern(
    r"""\b(?:i|we)(?:'m|'re| am| are)\b|\b(?:my|our) (?:\w+ ){1,3}(?:is|are)\b|\bname's\b|^as an?[ ]
    |\b(?:i|we)(?:'ve)? (?:\S+ ){0,2}(?:have|got|live|work|moved|speak|own|use|eat|drink|study|teach
    |play|drive|smoke|take|wear|quit|grow|keep(?! \w+ing))\b"""
)
# About this conversation or this moment, and not about the person.
PASSING = _pattern(
    r"""^(?:i|we) (?:\w+ly |just |do |so )?(?:hope|guess|bet|agree|see|mean|suppose|wonder
    |appreciate
    |understand|know|get (?:it|that|what)|thought|said|asked|meant|wanted to (?:say|ask|check|know)
    |(?:don't|do not|didn't|can't) (?:know|understand|get|see|follow|remember|believe|wait)
    |(?:have|had|got) (?:a|another|one|some) (?:\w+ )?questions?|(?:gotta|have to|need to) (?:go
    |run)
    |(?:need|want) (?:some |your )?(?:help|advice|ideas)|(?:need|want) to (?:know|ask|understand))\b
    |^i(?:'m| am| was| feel|'m feeling) (?:\w+ly |so |just |a bit |very |not |pretty |kind of[ ]
    |super )*
    (?:sure|sorry|glad|wondering|curious|asking|confused|tired(?! of)|off to (?:bed|sleep|work)
    |hungry|bored|sleepy|back|here|done
    |lost|stuck|fine|doing (?:well|good|great|fine|ok)|(?:happy|proud|excited) (?:for|of) you)\b
    |^i(?:'d| would) (?:like|love) to (?:know|hear|ask|see)\b|^i(?:'ll| will) (?:\w+ly )?(?:try
    |let|keep
    |check|think|give|take a look|do that|get back|be back|make sure|see|send|show)\b
    |^(?:can't wait|thanks?|hope|glad|sounds|looks|looking forward|here's|good luck)\b"""
)
JUST_NOW = _pattern(
    r"""^(?:i|we)(?:'m|'re| am| are) (?:just |planning |going ).*\b(?:tonight|today
    |right now)\W*$"""
)
OPINES = _pattern(r"^i (?:\w+ly )?(?:think|believe|feel like|reckon)\b(?!.*\b(?:i|my)\b)")
ERRAND = _pattern(
    r"^i(?:'m| am| was) (?:looking|searching) for\b|^i(?: need| want|'d like) (?:an?|some)\b"
)
CARRIES_ON = _pattern(r"^(?:he|she|his|her|they|their|its|it|that was|this was)\b")
NO_SUBJECT = _pattern(
    r"""^(?:just |recently |finally |also )?(?:is|has|been|got|went|bought|took|made|had|won|lost
    |met|saw
    |started|finished|moved|joined|adopted|signed|visited|tried|allergic|born|living|working
    |planning)\b"""
)
ASKS_ABOUT_THEM = _pattern(
    r"""^(?:\w+, |and |so )?(?:(?:what|where|when|which|who|how (?:old|many|long
    |often))\b.*\byour?\b
    |(?:are|do) you\b|any (?:\w+ )?(?:allergies|restrictions|preferences)\b)"""
)
OFFERS = _pattern(
    r"\b(?:i|me|help|else|today|about you|you (?:want|need|think|mean|sure|ready)|would you)\b"
)
YES_OR_NO = _pattern(r"^(?:yes|yeah|yep|no|nope|never|none)\b")

_EMPTY = frozenset(
    terms(
        """absolutely actually afternoon agree ah already alright always amazing anything anyway
        appreciate awe awesome bad beautiful best better big bit blast bring bye certainly cheers
        comfort congrats cool course crazy day definitely dream encourage enjoy escape especially
        even evening ever everything exactly excited experience fantastic favorite favourite feel
        felt fine fun get glad go going gone gonna good goodbye got gotta grateful great grow ha
        haha happen happiness happy hate hear heart hello help helpful hey hi hmm honestly hope
        idea image important incredible indeed inspiration inspire inspiring interesting journey
        joy keep kind kinda know lately let life like little lol long look lot love lovely lucky
        made make man many matter maybe mean memories moment morning motivate much never nice night
        nope nothing oh ok okay one peace peaceful perfect photo please positive prefer pretty
        proud push quite ready real really remind rewarding right said say see seem smile something
        soon sorry sound special still stoked stuff super support sure take talk tell test testing
        thank thankful thing think thrilled time today tonight totally tough true truly try us vibe
        wait wanna want way welcome well whoa wonderful worth wow yay yeah yep yes yup"""
    )
)


def substance(text: str) -> int:
    """How many of its words could not be said of just anything."""
    return len(set(terms(text)) - _EMPTY)
