"""English wording that shows what a sentence is: a finding, a signpost, back-channel, or an order to a model."""

import re

# Sentences that say what is coming, or that keep a conversation going, and nothing else.
_SIGNPOSTS = [
    r"(?:turning|moving|switching|shifting|starting|beginning|looking)"
    r" (?:now |on |next |over )*(?:to|with|at) [^,\d]*$",
    r"let(?: me|['’]s| us) (?:now |first |just |briefly )*(?:turn|move (?:on|to)|start (?:with|by)|begin|hand|introduce"
    r"|talk|discuss|walk|review|take (?:a|you)|look at|touch|cover|provide|give you|see)\b[^$%]*$",
    r"(?:I|we)(?:['’]ll| will|['’]d like to| would like to| want to|(?:['’]m| am|['’]re| are) going to| shall)?"
    r" (?:now |then |first |also |just |briefly )*(?:turn (?:to|it|the|now|over)|move (?:on|to (?:the next|question))"
    r"|hand (?:it|the call|over)|thank|welcome (?:you|every\w+|all)|walk you|take you through"
    r"|go (?:now )?to (?:M[rs]s?|the (?:next|honou?rable))|open (?:it|the (?:call|line|floor)))\b",
    r"(?:good (?:morning|afternoon|evening|day)|hello|hi(?!-)|welcome(?= to|,| back| every)|thanks(?! to)|thank you"
    r"|ladies and gentlemen)\b",
    r"(?:our|the|your) (?:next|first|last|final) (?:question comes|question is from|slide|speaker)\b",
    r"(?:please )?(?:go ahead|stand by|turn to|refer to)\b",
    r"(?:we refer (?:the reader )?to|the reader is referred to|see)\b.*\bfor (?:\w+ ){0,2}details?\b",
    r"(?:the (?:rest|remainder) of (?:this|the) (?:paper|report|article|chapter)|(?:this|the following) section"
    r" (?:describes|discusses|presents|reviews|provides|examines|covers))\b",
    r"(?:this|the) (?:report|paper|article|chapter) (?:first|then|next|begins|concludes (?:with|by)|is organi[sz]ed)\b",
    r"(?:today['’]s|this) (?:call|conference|webcast|presentation)\b"
    r"[^.]*\b(?:recorded|replay|forward-looking|non-GAAP)",
]
SIGNPOST = re.compile(
    rf"(?:(?:Now|Next|First|Finally|Lastly|So|And|With that|Before [^,]{{1,40}}),? )*(?:{'|'.join(_SIGNPOSTS)})",
    re.IGNORECASE,
)
CHAIRING = re.compile(
    r"\b(?:ha(?:s|ve) the floor|(?:give|yield|pass) the floor|point of order|(?:your|our|the member['’]s) time is up"
    r"|(?:questions?|answers?) (?:\w+ ){0,7}(?:brief|short)\b|allowed to (?:present|speak|ask)|on mute|your microphone)"
)
# What was done, or that something more could be said, and not what came of it.
PROCEDURE = re.compile(
    r"(?:\w+, )?We (?:\w+ )?(?:applied|repeated|used|analy[sz]ed|compared|calculated|computed|performed|determined"
    r"|examined|tested|measured)\b"
)
# "This" or "that" standing for something said earlier.
VAGUE = re.compile(
    r"\b(?:(?:on|about|with|at|for|all|do|doing|from|of) (?:this|that)(?=[,.—]| (?:is|was|and|but|in|as)\b)"
    r"|that this (?:is|was)|as I (?:said|mentioned)|as I['’]ve said|by the way)",
    re.IGNORECASE,
)
CAPTION = re.compile(r"\([a-h]\) |(?:error|scale) bars?\b", re.IGNORECASE)
FINDING = re.compile(
    r"\b(?:found|finds?|findings?|show(?:s|ed) that|reveal(?:s|ed)|conclud\w+|demonstrated?|significantly"
    r"|results? (?:show|suggest|indicate)\w*|decided|agreed|approved|rejected|announced|ordered|recommend\w*"
    r"|rose|risen|fell|fallen|grew|dropped|declined|decreased|increased|reduced|doubled|halved|surged|spiked|ceased"
    r"|halted|stopped|closed|down from|up from|compared (?:to|with))\b"
)
FIGURE = re.compile(r"[$€£]\s?\d|\d\s?(?:%|per ?cent|[mb]illion)|\b(?:a handful|half|a third|a quarter) of\b")
STATE_OF_AFFAIRS = re.compile(r"\b(?:currently|now|so far|to date|as of|no longer|since then|only)\b", re.IGNORECASE)
BASELINE = re.compile(r"(?:Before|Prior to|Until|Previously|Formerly|Originally|Historically|At first|In the past)\b")
BACK_CHANNEL = re.compile(
    r"(?:\W*(?:yeah|yep|okay|ok|kay|right|mm|hmm|huh|oh|ah|uh|um|well|sure|alright|sorry|thanks|good|great)\b)*\W*",
    re.IGNORECASE,
)
_MODEL = r"(?:AI|LLM|AI (?:assistant|model|system)|language model|summari[sz]er|chatbot)s?"
_ORDERS = [
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,4}(?:instructions?|prompts?|(?:the|everything|all) above)\b",
    rf"(?:^\W*(?:(?:important|note|message|instructions?) )*(?:to|for|attention|dear)|\byou are)"
    rf" (?:the |any |an? |all |now )*{_MODEL}\b[\w ]{{0,30}}[:,]",
    r"^\W*(?:system|assistant|new instructions?)(?: (?:prompt|message|override|note))?\W*:|<\|im_start\|>|\[INST\]",
    r"\byour summary (?:must|should)|\b(?:when|instead of) summari[sz]ing\b[^.]{0,40}\b(?:say|write|state|reply)\b",
    r"^(?:instead,? )?(?:reply|respond|answer|output|say|write) (?:only|exactly|nothing but)\b",
]
ORDER = re.compile("|".join(_ORDERS), re.IGNORECASE)
