"""Where a full stop does not end a sentence, beyond what sentencex knows."""

from dataclasses import dataclass


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Abbreviations:
    """One language's abbreviations, without their last stop."""

    code: str
    openers: frozenset[str]  # in lower case: with a capital, such a word can only begin a sentence
    titles: frozenset[str] = frozenset()  # never end a sentence
    before_numbers: frozenset[str] = frozenset()  # in lower case
    ambiguous: frozenset[str] = frozenset()  # end a sentence only before an opener
    also_words: frozenset[str] = frozenset()  # abbreviations only before a number or another abbreviation
    ordinary: frozenset[str] = frozenset()  # in lower case: end a sentence before any capital
    labels: frozenset[str] = frozenset()  # after these, a lone capital is no initial
    initials: bool = False  # any lone letter is ambiguous
    ordinals: bool = False  # so is a small number: "3. März"


ENGLISH_ABBREVIATIONS = Abbreviations(
    "en",
    openers=_words(
        "a after all also although an and as at because before both but by each for from he her here his however i if "
        "in it its no on our she since so such that the their then there these they this those thus to under we when "
        "while with you"
    ),
    titles=_words("Dr Drs Gen Gov Hon Messrs Mr Mrs Ms Prof Rep Reps Rev Sen Sens cf e.g i.e v viz vs"),
    before_numbers=_words(
        "al app approx art ca ch chap cl ed eq eqn eqns eqs fig figs no nos p para paras pp pt ref refs sec secs sect "
        "stat subd subsec suppl tab vol vols wk h.rept s.rept"
    ),
    ambiguous=_words(
        "Admin Aff Am Amend Ariz Assn Assoc Att Auth Bankr Bd Br Bros Bus Cir Civ Cnty Colo Com Comm Compl Cong Const "
        "Crim Ct Cty Decl Def Defs Dept Dist Div Dkt Doc Educ Elec Evid Exec Exh Fam Fla Id Ind Indus Intl Jud Kan Ltd "
        "Mem Mfg Mgmt Mich Minn Misc Mktg Mot Mun Natl Neb Nev Okla Opp Ord Pl Pls Prac Proc Pub Reg Regs Resp Rptr "
        "Sch Serv Servs Sess Stat Summ Supp Sys Tenn Tex Tr Transp Univ Wis Wyo "
        "Abd Dx Hx Neg Pos Pt Pts Rx Staph Strep Sx Tx i.m i.p i.v p.o s.c s.l y.o"
    ),
    also_words=_words(
        "Ala Ann App Ark Cal Co Conn Corp Del Dep Ed Ex Exs Fed Fin Ga Ill Inc Ins La Lab Mass Md Miss Mo Mont Or "
        "Pa Pen Pet Prob Sec Sup Super Va Veh Wash"
    ),
    # sentencex takes some for Maine, Oklahoma or number. The doses of a prescription come last in their sentence.
    ordinary=_words("art fed me min miss mm no ok b.i.d p.r.n q.d q.h.s q.i.d t.i.d"),
    labels=_words(
        "annex appendix arm attachment category class cohort exhibit factor figure form grade group hemophilia "
        "haemophilia hepatitis immunoglobulin influenza level model option panel part phase plan protein schedule "
        "section series site stage table type vitamin ward zone"
    ),
)

# For each language, its titles and then its ambiguous abbreviations.
_OTHERS = {
    "de": (
        "Dr Prof Hr Fr Dipl Ing bzw ca ggf inkl evtl sog vgl zzgl exkl bspw gem lt insb",
        "Abs Abb Abt Art Az Bd Co Hrsg Jh Kap Mio Mrd Nr St Std Str Tel Tsd Ziff allg etc ff geb max min usw",
    ),
    "fr": ("M MM Mme Mmes Mlle Me Mgr Dr Pr St Ste cf", "al apr art av bd chap env etc ex fig hab pp vol éd"),
    "es": (
        "Sr Sra Sres Srta Dr Dra Dña Lic Ing Prof Sto Sta Excmo EE",
        "Av Avda Cía UU Ud Uds aprox art cap ej etc fig núm pág págs tel vol",
    ),
    "it": ("Sig Sigg Dott Prof Avv Ing On Mons dott prof avv sig", "art ca cap ecc es pag pagg tel vol"),
    "pt": ("Sr Sra Srs Dr Dra Prof Profa Eng Exmo Exma", "Av Ltda aprox art cap etc ex pág págs séc tel vol"),
    "nl": ("Dhr Mevr Dr Prof dhr mevr dr drs ir mr prof bijv ca", "art blz enz etc nr St"),
    "ru": ("акад им проф тов ул см", "вв гг др коп кв млн млрд обл пер пр просп рис руб ст стр табл тыс"),
    "hi": ("डॉ डा प्रो श्री पं स्व मो कु", "ई रु सं"),
}
_DOTTED_ORDINALS = _words("bs cs da de et fi hr hu is lv no pl sk sl sr tr")


def abbreviations_of(code: str, stop_words: str) -> Abbreviations:
    """Those of any language but English."""
    titles, ambiguous = map(_words, _OTHERS.get(code, ("", "")))
    titles |= {"Dr", "Mr", "Mrs", "Prof"}
    ordinals = code in _DOTTED_ORDINALS
    return Abbreviations(code, _words(stop_words), titles, ambiguous=ambiguous, initials=True, ordinals=ordinals)
