"""The same kinds of word as in `lexicon`, in other languages. None means anything in English."""

import re

NEGATIONS = """
    nicht kein keine keinen keinem keiner keines nie niemals pas jamais aucun aucune nunca jamás
    ningún ninguna não nenhum nenhuma mai niet geen nooit inte ikke aldrig nigdy değil
    не нет ни никогда нельзя ні 不 没 沒 别 勿 未 禁止 안 못
"""
CHANGE_WORDS = """
    jetzt nun inzwischen ersetzt umgestellt maintenant désormais remplacé ahora agora adesso
    теперь отныне заменили перешли
"""
ARTICLES = "der die das le la les el los las il lo het unser unsere notre nuestro nuestra наш наша"
OPENERS = "wir ich nous je nosotros nós noi wij мы я"
AUXILIARIES = """
    ist sind wird werden muss müssen darf dürfen soll sollen kann können est sont doit doivent es
    está están debe deben é são è sono wordt worden zijn är jest są равен равна должен должны
"""
FILLERS = """
    ne der das dem ein eine einen einem im am auf für mit nach von zu zum zur und mehr le la les un
    une des du de el los las en y et il и в на по с через больше
"""
QUANTITIES = """
    1 eins один одна одного одну, 2 zwei deux dois duas twee två dwa два две двух,
    3 drei trois tres três drie trzy три трёх трех, 4 vier quatre cuatro quatro quattro четыре
    четырёх четырех, 5 fünf cinq cinco cinque vijf пять пяти, 6 sechs seis zes шесть шести,
    7 sieben siete sete sette zeven семь семи, 8 acht huit ocho oito восемь восьми,
    9 neun neuf nueve nove negen девять девяти, 10 zehn dix diez dez dieci tien десять десяти,
    12 zwölf douze doce двенадцать двенадцати, 14 vierzehn quatorze catorce четырнадцать,
    15 fünfzehn quinze пятнадцать пятнадцати, 20 zwanzig vingt veinte vinte venti двадцать двадцати,
    30 dreißig trente treinta trinta trenta тридцать тридцати, 60 sechzig soixante sesenta
    шестьдесят, 90 neunzig noventa девяносто, 100 hundert cien сто,
    second sekunde sekunden seconde secondes segundo segundos секунда секунды секунд секундам 秒,
    minute minuten minuto minutos minuti минута минуту минуты минут минутам,
    hour stunde stunden stündlich heure heures hora horas час часа часов часам,
    day tage tagen täglich jour jours día días dias giorni день дня дней дням ежедневно,
    week woche wochen wöchentlich semaine semaines semana semanas неделя неделю недели недель,
    month monat monate monaten monatlich mois meses месяц месяца месяцев,
    year jahr jahre jahren jährlich année années año años год года лет,
    monday montag montags lundi lunes понедельник понедельникам,
    tuesday dienstag dienstags mardi martes вторник вторникам,
    wednesday mittwoch mittwochs mercredi miércoles среду средам,
    thursday donnerstag donnerstags jeudi jueves четверг четвергам,
    friday freitag freitags vendredi viernes пятницу пятницам,
    saturday samstag samstags samedi sábado субботу субботам,
    sunday sonntag sonntags dimanche воскресенье воскресеньям
"""

_DIGITS = dict(zip("〇一二三四五六七八九两", [*range(10), 2], strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = re.compile(f"[{''.join(_DIGITS | _POWERS)}]{{1,12}}")
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_WEEKDAY = re.compile(r"([月火水木金土日])曜日?|(?:周|週|星期)([一二三四五六日])")
# Japanese and Korean negate with an ending. "Must" is said with two, which cancel out.
_NEGATIVE_ENDING = re.compile(r"ない|ません|なかった|なければ|하?지 ?(?:않|마|말)\w{0,6}|없\w{0,6}")
_KOREAN_TO_DO = re.compile(r"(?:합니다|한다|해요)\b")


def spell_out(text: str) -> str:
    """Write the numbers, weekdays and negative endings of East Asian scripts as words."""
    if text.isascii():
        return text
    text = _KOREAN_TO_DO.sub("", _WEEKDAY.sub(_weekday, text))
    return _NEGATIVE_ENDING.sub(" not ", _NUMERAL.sub(_number, text))


def _weekday(match: re.Match[str]) -> str:
    day = "月火水木金土日".index(match[1]) if match[1] else "一二三四五六日".index(match[2])
    return f" {_WEEKDAYS[day]} "


def _number(match: re.Match[str]) -> str:
    total = digits = 0
    for character in match[0]:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return f" {total + digits} "
