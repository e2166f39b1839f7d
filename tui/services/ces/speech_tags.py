"""The tags that tell a voice how to speak, which a model may leave in its text.

Only known tags are listed, since `<your account number>` and `[positive]` may be the message.
"""

import re

_SOUNDS = (
    r"(?:(?:very )?(?:short|medium|long|brief)[ _-])?pause(?:[ =:]+[\d.]+m?s?)?"
    r"|uhm|(?:deep )?breath"
    r"|(?:sigh|laugh|chuckle|giggle|gasp|cough|whisper|shout|inhale|exhale)s?|clears throat"
    r"|laughing|laughter|sighing|chuckling|whispering|shouting|sarcasm|robotic|extremely fast"
    r"|(?:speaking )?(?:warm|soft|slow|calm|gent|cheerful|excited|sad|quiet)ly"
)
_TONES = (
    "warm|positive|neutral|calm|cheerful|friendly|happy|sad|excited|enthusiastic|empathetic"
    "|empathy|sympathetic|apologetic|reassuring|curious|serious|concerned|confident|gentle"
    "|thoughtful|amused|pleased|surprised|professional|polite|slow|fast"
    "|speak|prosody|emphasis|say-as|phoneme"
)
_ATTRIBUTE = r"""\s+[a-z:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+?)"""

SPEECH_TAG = re.compile(
    rf"</?(?:{_SOUNDS}|{_TONES})(?:{_ATTRIBUTE})*\s*/?>"
    rf"|<(?P<element>break|voice|lang|mark|sub)(?:(?:{_ATTRIBUTE})+\s*/?|\s*/)>"  # words, if bare
    rf"|\[(?:{_SOUNDS})\](?![(:])"
)
MAY_BECOME_A_TAG = re.compile(
    r"(?:</?(?:[a-z][a-z_ -]{0,30}(?:[=:./\d][^<>\n]{0,200})?)?"
    r"|\[[a-z][a-z_ =:.\d-]{0,30}\]?|\[)\Z"
)
