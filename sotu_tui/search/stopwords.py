"""Words that say little about a topic, in English, Portuguese, Persian, Arabic and Russian.

The lists follow the grammar of each language: its closed word classes, and its ways of asking politely.
"""

from sotu_tui.search.folding import fold


def word_set(*lists: str) -> frozenset[str]:
    return frozenset(fold(word) for words in lists for word in words.split())


ENGLISH_STOP_WORDS = word_set(
    """a an the this that these those some any each every either neither both such another other others
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her
    hers herself it its itself they them their theirs themselves someone anyone everyone somebody anybody
    something anything everything nothing who whom whose which what whatever whichever when where why how
    am is are was were be been being have has had having do does did doing can cannot could may might must
    shall should will would going goes gonna wanna let lets im ive dont doesnt didnt isnt cant wont whats
    don doesn didn isn aren wasn weren haven hasn hadn couldn shouldn wouldn
    and or but nor so yet if then than because as while although though unless whether since until however
    of to for from with without within by at about into onto upon through throughout during between among
    against across along around toward towards via per regarding in on off up down out over under above below
    before after all no not there here very too also just only really quite rather even still already again
    ever else more most much many few own same etc additionally furthermore moreover specifically
    please pls kindly thanks thank hi hello hey ok okay yes yeah sorry"""
)
_PORTUGUESE = word_set(
    """o a os as um uma uns umas de do da dos das em no na nos nas numa ao aos pelo pela pelos pelas por
    para pra com sem sob sobre entre até desde e ou mas nem que se porque pois como quando onde qual quais
    quem quanto quanta quantos quantas eu tu ele ela nós eles elas você vocês me te lhe lhes mim meu minha
    meus minhas seu sua seus suas nosso nossa nossos nossas dele dela deles delas este esta estes estas
    esse essa
    esses essas aquele aquela aqueles aquelas isto isso aquilo deste desta desse dessa neste nesta nesse nessa
    disso nisso é são sou foi foram ser será está estão estou estava estar tem têm tenho tinha ter há
    pode poderia podem posso não já também muito muita muitos muitas mais menos aqui ali lá toda
    todas tudo algum alguma alguns algumas cada obrigado obrigada olá oi"""
)
_PERSIAN = word_set(
    """و یا اما ولی اگر که تا چون پس هم نیز را رو به از در با بر برای بی بدون روی توی تو درباره
    من ما شما او آنها اینها ایشان این آن اون همین همان اینو اونو آنرا خود خودم خودش مان تان شان
    یک یه هر همه هیچ چند چه چی چیه چیست کدام کدوم کی کجا چرا چطور چطوره چگونه چقدر چقدره آیا
    است هست هستم هستند هستید نیست بود بودند باشد باشه باشند شد شده شود بشه بشود میشود میشه شدند
    کن کنم کند کنه کنی کنید کنیم کنند بکن کرد کردم کرده کردن کردند میکند میکنم میکنی میکنید
    دارم دارد داره داری دارید داریم دارند بده بدهید بدید باید میتوانم میتوانی میتونی میتونم
    خواهم خواهد خوام میخواهم میخوام میخواستم توانم توانی تونی تونم برام برایم بهم
    می نمی ها های هایی هام هایم ای ی ام ات اش اند ایم اید تر ترین
    خیلی فقط دیگر دیگه بله نه لطفا ممنون مرسی سلام"""
)
_ARABIC = word_set(
    """إلى عن مع ثم أو هل ماذا متى أين هذا هذه ذلك تلك الذي التي هو هي أنا أنت نحن لي لقد فضلك أريد"""
)
_RUSSIAN = word_set(
    """и а но или в во на с со к ко у о об от до из за по для при без я ты он она оно мы вы они мне меня мой
    моя мои моё наш ваш его её их это этот эта эти тот что кто как где когда какой какая какие сколько ли
    бы же не был была были есть можно пожалуйста спасибо"""
)

# Function words and courtesies. They never make a match.
STOP_WORDS = ENGLISH_STOP_WORDS | _PORTUGUESE | _PERSIAN | _ARABIC | _RUSSIAN
PORTUGUESE_ONLY = _PORTUGUESE - ENGLISH_STOP_WORDS

# Stop words that tell one name from its opposite or its twin: `turn_on` and `turn_off`, `list_all`.
PARTICLES = word_set("on off up down in out all not before after", "toda todas", "همه")

# Stop words in lower case that are names in capitals.
ACRONYMS = frozenset({"IT", "US", "WHO", "OS", "NAS", "DOS", "CAN", "SEM"})

# Words that frame a request whatever it is about. They match, for less.
FRAMING_WORDS = word_set(
    """want need like love wish hope try help assist assistance able possible way tell give provide offer show
    know understand wonder curious interested look find get see go come make take use ask say think
    information info detail detailed specific particular certain various different relevant related based
    available good best great new thing stuff kind sort lot bit one now currently today well sure
    include including using""",
    """quero queria gostaria preciso precisa ajuda ajudar ajude diga dizer fale mostre mostrar saber ver fazer
    faça informação informações detalhe detalhes coisa agora hoje bom boa novo nova""",
    "todo todos sim pro num favor",  # Portuguese stop words that are English words too
    "بگو بگویید نشان نشون ببینم بدانم بدونم کمک نیاز لازم اطلاعات جزئیات چیز چیزی الان حالا امروز خوب جدید",
)
