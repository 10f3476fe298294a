"""The one table of the words that people use for a hand, in English, Russian and Ukrainian.

`--history`, notebooks and `play`'s prompt all read it. A word's *meaning* is the name of a move, or
one of the constants here. To teach them all a word, add it to the table.
"""

import re
import unicodedata
from collections.abc import Iterator

# Moves and events.
ASK_TO_SEE = "ask to see"  # an open or a show, whichever the rules have
TIE = "tie"
NEW_CARDS = "deal"  # the writer's cards in a replay
WON = "won"
LOST = "lost"
HAD = "had"  # a player's cards follow
# Amounts.
MIN = "min"
MAX = "max"
TO = "to"  # the amount is the bet that the move leaves
BY = "by"  # the amount is added to the bet
WITH = "with"  # cards or points follow
CHIPS = "chips"  # a unit of money
POINTS = "points"
# People.
WRITER = "me"  # the person who wrote the hand down
SOMEONE = "someone"  # anybody but the writer
EVERYBODY = "everybody"  # who has yet to answer; it is read only before a fold or a decline
OWNER = "owner"  # the Russian and Ukrainian "at", with which "at Dima 21" is "Dima had 21"
AND = "and"
# The rest.
FILLER = "filler"  # adds nothing
CHECK = "check"  # no move of Seka
VAGUE = "vague"  # changes what is meant in a way that is not read, and so must not pass for a name

# Commas separate the words. Brackets hold alternative endings: "call(|s)" is "call" and "calls".
_TABLE = {
    "fold": """
        fold(|s|ed), pass(|es|ed), drop(|s|ped), drop(|s|ped) out, muck(|s|ed), gave up,
        пас, пасс, фолд, пасу(ю|ет), пасова(л|ла|ли), спасова(л|ла|ли), пасану(л|ла|ли), сброс,
        сброси(л|ла|ли|лся|лась), сбрасыва(ю|ет), скину(л|ла|ли), выкину(л|ла|ли), упа(л|ла|ли),
        сфолди(л|ла|ли), пасує, пасува(в|ла|ли), спасува(в|ла|ли), скинув, скида(ю|є), впа(в|ла|ли)
    """,
    "blind": """
        blind(|s|ed), dark, in the dark, bets blind,
        втемную, в темную, темная, темн(ю|ит|ил|ила), затемни(л|ла|ли), вслепую, блайнд,
        ставка втемную, постави(л|ла) втемную,
        втемну, в темну, у темну, утемну, темна, темнив, затемнив, наосліп, всліпу, ставка втемну
    """,
    "bet": """
        bet(|s|ted),
        ставка, ставку, ставлю, ставит, стави(л|ла), постави(л|ла|ли), бет,
        ставить, ставив, поставив
    """,
    "call": """
        call(|s|ed),
        колл, коллиру(ю|ет), заколлирова(л|ла|ли), заколли(л|ла|ли), ответ, ответи(л|ла|ли),
        отвеча(ю|ет), уравня(л|ла|ли), уравнива(ю|ет), сравня(л|ла|ли), поддержа(л|ла|ли),
        поддержива(ю|ет), прошел, прошла, прошли,
        кол, колю(ю|є), заколюва(в|ла|ли), відпові(в|ла|ли|дь), відповіда(ю|є), зрівня(в|ла|ли),
        зрівню(ю|є), урівня(в|ла|ли), вирівня(в|ла|ли), підтрима(в|ла|ли), підтриму(ю|є),
        пройшов, пройшла, пройшли
    """,
    "raise": """
        raise(|s|d), reraise(|s|d), re raise(|s|d), double(|s|d),
        рейз, ререйз, рейзану(л|ла), подня(л|ла|ли), поднима(ю|ет), подъем, повыси(л|ла|ли),
        повыша(ю|ет), повышение, удвои(л|ла), подня(л|ла) ставку, повыси(л|ла) ставку,
        підня(в|ла|ли), підніма(ю|є), підйом, підвищи(в|ла|ли), підвищу(ю|є), підвищення,
        подвої(в|ла), підня(в|ла) ставку, підвищи(в|ла) ставку
    """,
    "open": "open(|s|ed)",
    "show": "show(|s|ed), ask(|s|ed) for a show, ask(|s|ed) to show",
    ASK_TO_SEE: """
        showdown, ask(|s|ed) to see,
        вскры(лся|лась|лись|л|ла|ли|тие|ться), вскрыва(юсь|ется|емся|ю|ет), шоудаун,
        откры(лся|лась|лись|л|ла|ли), открыва(юсь|ется|емся), раскры(лся|лась|лись),
        розкри(вся|лася|лась|лися|лись|в|ла|ли|ття), розкрива(юсь|юся|ється|ємось|ємося),
        відкри(вся|лася|лась|лися|лись|в|ла|ли), відкрива(юсь|юся|ється|ємось|ємося),
        вскри(вся|лася|лась|лися)
    """,
    "look": """
        look(|s|ed),
        смотр(ю|ит|ел|ела), посмотре(л|ла|ли|ть), гляну(л|ла),
        дивлю(сь|ся), дивиться, подиви(вся|лася|лась|лися|тися), глянув
    """,
    "all-in": "all in, allin, олл ин, оллин, ол ин, ва банк, вабанк, на все, ол ін, олл ін, олін",
    "join": """
        join(|s|ed), buy(|s) in, bought in,
        вошел, вошла, вошли, вхо(жу|дит), докупи(лся|лась|лись), довари(л|ла|лся|лась),
        ввари(лся|лась), присоедини(лся|лась|лись),
        увійшов, увійшла, увійшли, ввійшов, ввійшла, вход(жу|ить), приєдна(вся|лася|лась|лися),
        докупився, докупилася
    """,
    "decline": """
        decline(|s|d), stay(|s|ed) out, sit(|s) out, sat out,
        отказ, отказа(лся|лась|лись), отказыва(юсь|ется), не вошел, не вошла, не вошли,
        відмова, відмови(вся|лася|лась|лися), відмовля(юсь|юся|ється), не увійшов, не увійшла
    """,
    TIE: "tie(|s|d), svara, свара, ничья, нічия",
    NEW_CARDS: """
        deal, dealt, new cards,
        новые карты, пришло, пришли, сдали, раздали, нові карти, прийшло, прийшли, роздали
    """,
    WON: """
        win(|s), won, took the pot, takes the pot,
        выигра(л|ла), выигрыш, победи(л|ла), забра(л|ла), забра(л|ла) банк, взя(л|ла) банк,
        вигра(в|ла|ш), переміг, перемогла, забрав, забрав банк, взяв банк
    """,
    LOST: "lose(|s), lost, loss, проигра(л|ла), проигрыш, програ(в|ла|ш)",
    HAD: """
        had, has, have, held, hold(|s), reveal(|s|ed),
        показа(л|ла), показыва(ю|ет), был(|а|о|и), име(л|ла), показав, показує, бул(а|о|и), мав
    """,
    MIN: "min, minimum, мин, минимум, мін, мінімум",
    MAX: "max, maximum, макс, максимум",
    TO: "to, at, for, of, до, за, по",
    BY: "by, на",
    WITH: "with, с, со, з, із, зі",
    CHIPS: """
        chip(|s), $, €, £, ₴, ₽, uah, usd, eur, rub, hrn, dollar(|s), euro(|s),
        грн, гр, грив(на|ны|ен|ня|ні|ень), р, руб, рубл(ь|я|ей), лв, фиш(ка|ки|ек), фіш(ка|ки|ок)
    """,
    POINTS: "point(|s), pts, очк(о|а|ов|и|ів|ами|ом), очок",
    WRITER: "i, me, myself, я, меня, мне, мной, мною, мене, мені",
    SOMEONE: """
        he, she, him, her, opponent,
        он, она, его, ее, него, нее, ним, ней, соперник,
        він, вона, його, її, нього, неї, нею, суперник
    """,
    EVERYBODY: """
        all, every(one|body), every(one|body) else, others, rest, all others, all the (others|rest),
        все, остальные, все остальные, всі, усі, решта, інші, всі інші, усі інші, вся решта
    """,
    OWNER: "у, в",
    AND: "and, &, и, і, й, та",
    FILLER: """
        then, but, also, too, again, just, a, the, go(|es), went,
        а, но, потом, затем, тоже, опять, снова, сразу, пошел, пошла, сдела(л|ла), сыгра(л|ла),
        але, потім, теж, також, знову, одразу, пішов, пішла, зроби(в|ла), зігра(в|ла)
    """,
    CHECK: "check(|s|ed), чек, чекну(л|ла|в)",
    VAGUE: """
        both, nobody, we, they, you, no, not, or, maybe, almost, didn't,
        limp(|s|ed), straddle(|s|d), ante(|s|d), stay(|s|ed), see(|s), saw,
        оба, обе, никто, мы, они, ты, не, нет, или, вроде, анте,
        обидва, обидві, обоє, ніхто, ми, вони, ти, ні, або, чи
    """,
}


def word_key(text: str) -> str:
    """Return the form in which words and names are compared.

    It ignores case, the dots of ё, the shape of an apostrophe, and hyphens in place of spaces.
    """
    text = unicodedata.normalize("NFC", text).casefold().replace("ё", "е")
    text = re.sub("[’ʼ`]", "'", text)
    return " ".join(text.replace("-", " ").split())


def spellings(meaning: str) -> Iterator[str]:
    """Yield every word or phrase that has a meaning."""
    for pattern in _TABLE[meaning].split(","):
        stem, _, bracketed = pattern.strip().partition("(")
        endings, _, rest = bracketed.partition(")")
        for ending in endings.split("|"):
            yield stem + ending + rest


MEANINGS = {word: meaning for meaning in _TABLE for word in spellings(meaning)}
LONGEST_PHRASE = max(len(phrase.split()) for phrase in MEANINGS)  # in words


def meaning_of(text: str) -> str | None:
    """Return the meaning of a word or phrase, or None if it is not in the table."""
    return MEANINGS.get(word_key(text))
