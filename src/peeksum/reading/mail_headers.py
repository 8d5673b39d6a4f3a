"""The lines that a mail program writes over a message that it prints, saves as text, quotes or forwards."""

import re
from itertools import groupby

from peeksum.reading.parts import Part

_SENDER = "From|Von|De|От|发件人"
_OTHERS = (
    "To|Cc|CC|Bcc|Reply-To|Sent|Date|Subject|Importance|Attachments|An|Gesendet|Datum|Betreff|Anlagen"
    "|À|Envoyé|Objet|Para|Enviado(?: el)?|Fecha|Asunto|Кому|Копия|Отправлено|Дата|Тема|收件人|抄送|发送时间|主题"
)
_FIELD = re.compile(rf"(?<!\S)\*?(?:({_SENDER})|({_OTHERS}))\s?(?::\*?\s|：)")
_LONGEST = 400  # characters; a longer paragraph has run on into the message


def mark_mail_headers(parts: list[Part]) -> None:
    """Set aside a sender's line and the lines around it, if those name two more fields."""
    for is_field, group in groupby(parts, lambda part: len(part.text) < _LONGEST and bool(_FIELD.match(part.text))):
        lines = list(group) if is_field else []
        fields = {field for line in lines for field in _FIELD.findall(line.text)}
        if len(fields) > 2 and any(sender for sender, _ in fields):
            for line in lines:
                line.kind = "aside"
