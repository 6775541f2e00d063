"""The English that the judge knows. Content words are listed in any inflection."""

from reasoning_consensus.text.words import respellings, word_set

# Logical vocabulary is reduced to one spelling each, so that later rules look for few words.
RESPELLINGS = respellings("""
    can not: cannot, can't, could not, couldn't, unable to, incapable of, barred from,
        prevented from, precluded from, prohibited from;
    will not: won't; must not: shan't, may not;
    not: never, no longer, fail to, fails to, failed to, failing to, failure to, hardly, withheld,
        withholds, short of, refuse to, refuses to, refused to, declined to, ceased to, lack, lacks,
        lacked, lacking, absence of, devoid of, absent, free of, free from, far from, scarcely,
        barely, anything but, yet to, exempt from, immune from, immune to, missing, didnt, doesnt,
        dont, isnt, arent, wasnt, ruled out, rules out, rule out;
    without: rather than, instead of, unlike;
    no: none of, none, no one, nobody, nothing, nowhere, neither, negligible; and not: nor;
    and: as well as, but also;
    notso: not the case that, not true that, false that, untrue that, myth that,
        mistake to think that;
    some notso: not all, not every, not everyone; sometimes notso: not always;
    may notso: not necessarily, need not, not have to, not need to, not required to, not obliged to;
    if: provided that, as long as, so long as, assuming, assuming that, suppose, supposing,
        in the event that, on condition that, even if;
    when the: once the; when it: once it; when: whenever, wherever; onlyif: only if, only when;
    iff: if and only if, exactly when;
    because: because of, due to, owing to, as a result of, given that;
    so: therefore, thus, hence, consequently, as a result, which means, which is why, that is why,
        it follows that;
    implies: imply, implies that, entails, entails that;
    all: every, each, everyone, everybody, everything, anyone, anybody, all of; all who: whoever;
    all that: whatever; regardless: regardless of whether; someone: somebody, something;
    some: at least one; most: majority of; many: a lot of; several: a few;
    only: solely, exclusively; sometimes: occasionally; rarely: seldom; few: little;
    usually: generally, typically, normally;
    must: shall, has to, have to, had to, needs to, need to, is required to, are required to,
        is obliged to, are obliged to, is obligated to, are obligated to, has a duty to;
    may: might, could, possibly, perhaps, maybe, potentially, about to, is possible that,
        is possible for, is allowed to, are allowed to, is permitted to, are permitted to;
    can: able to, capable of; should: ought to;
    probably: likely, most likely, probable, presumably, arguably, apparently, seem, seems, seemed,
        appear to, appears to, appeared to, appears that;
    atleast: at least, no less than, not less than, no fewer than, not fewer than, a minimum of,
        or more, or greater, or higher, greater than or equal to;
    atmost: at most, up to, no more than, not more than, no greater than, not greater than,
        not exceed, not exceeding, a maximum of, or less, or fewer, or lower, less than or equal to;
    1 year: a year, per year; 1 month: a month, per month; 1 week: a week, per week;
    =: equals, equal, equal to, is equal to, are equal to, is given by, is the same as,
        is calculated as, can be calculated as, is expressed as,
        is identical to, are identical to, is equivalent to;
    *: times, multiplied by; /: divided by; +: plus; -: minus; ^ 2: squared; ^ 3: cubed;
    before: prior to; after: subsequent to, as soon as, upon;
    except: other than, apart from, excluding;
    has: consist of, consists of, consisting of, composed of, made up of, made of, contain,
        contains, containing, possess, possesses;
    states that: proposes that, provides that, holds that; from: away from;
    is: constitutes, constitute, amounts to, qualifies as, serves as, acts as, refers to,
        represents, is known as, is defined as;
    was: constituted, amounted to, qualified as;
    destroy: break down, breaks down; occur: take place, takes place, took place;
    decrease: lowers, lowered, lowering; decrease the: lower the;
    has the right: is entitled, are entitled;
    admissible: admissible in court, admissible as evidence, admissible in evidence;
    inadmissible: inadmissible in court, inadmissible as evidence, inadmissible in evidence;
    cause: lead to, leads to, led to, result in, results in, resulted in;
    is caused by: results from, result from, resulted from; percent: per cent;
    approximately: roughly; topmost: the most; untrue: false; incorrect: wrong;
    : not only, or not, in fact, in either case, in both cases, in both scenarios, either way,
        in other words, on the other hand, in contrast, by contrast, in addition, in turn,
        for example, for instance, of course, in summary, in conclusion, by definition,
        we know that, we know, we can conclude that, we conclude that, we can infer that,
        this suggests that, can be inferred that, can be concluded that, this means that,
        this means, is the case that, is true that, note that, according to, let's, let us,
        in order, the fact that, a type of, a kind of, a form of, a group of, a total of
""")

COPULAS = word_set("is are was were be been being am")
MODALS = word_set("must may can should will would")
DETERMINERS = word_set("the a an this these those its their his her our your my such any another")
PRONOUNS = word_set("it he she they we you him them us there itself themselves himself herself")
PREPOSITIONS = word_set("of to from by for against with in on at into than as through via per")
SEPARATORS = word_set(", ; and or but while whereas although though however")
RELATIVES = word_set("that which who whom whose where what how why")
NEGATIONS = word_set("not no notso without")
CONNECTIVES = word_set("if when onlyif iff unless because since so implies then whether")
QUANTIFIERS = word_set("""
    all some someone most many few several only always usually often sometimes rarely
""")
AUXILIARIES = word_set("do does did has have had having get gets got")
FILLERS = word_set("""
    also again actually indeed simply just still already now here both either very really clearly
    definitely certainly specifically necessarily approximately about given ever
    nevertheless nonetheless additionally furthermore moreover similarly well own regarding
    considered deemed called characterized presence definitively
""")
FUNCTION_WORDS = frozenset().union(
    COPULAS, MODALS, DETERMINERS, PRONOUNS, PREPOSITIONS, SEPARATORS, RELATIVES, NEGATIONS,
    CONNECTIVES, QUANTIFIERS, AUXILIARIES, FILLERS,
)  # fmt: skip
PHRASE_OPENERS = DETERMINERS | PREPOSITIONS | COPULAS
VERB_OPENERS = COPULAS | MODALS | AUXILIARIES
DIRECTED = PREPOSITIONS - {"with"} | {"is", "has", "have", "/", "-", "^"}

# "We cannot tell whether P" is about knowledge: it neither negates P nor sets a condition.
KNOWING = word_set("""
    know known determine determined conclude concluded deduce infer inferred say said tell tells
    state states stated specify specifies specified indicate indicates information evidence sure
    certain clear guaranteed guarantee confirm evaluate check see decide assess verify consider
    test ask asks asked establish mention mentions
""")
DOUBTS = word_set("uncertain unclear unknown unsure insufficient impossible undetermined")
DOUBT_FRAME = (
    KNOWING
    | DOUBTS
    | word_set("""
    premise premises enough sufficient direct explicit explicitly specific provide provides provided
    directly give gives possible way anything conclusively certainty
""")
)

# "Ann alleges that she paid" does not assert that she paid.
REPORTING = word_set("""
    allege alleges alleged allegedly deny denies denied believes believed argues argued contends
    claimed pretended attempted tried almost doubt doubts doubted disputes disputed
""")

# Their two parties can change places.
SYMMETRIC = word_set("""
    married marries marry spouse sibling siblings cousin cousins similar adjacent related parallel
    perpendicular same different differs differ meets met borders resembles friends next * +
""")

IRREGULAR_VERBS = respellings("""
    pay: paid; buy: bought; sell: sold; give: gave, given; take: took, taken; make: made;
    lose: lost; win: won; write: wrote, written; break: broke, broken; hold: held; find: found;
    tell: told; send: sent; lend: lent; leave: left; bring: brought; teach: taught; build: built;
    catch: caught; steal: stole, stolen; see: saw, seen; know: knew, known; eat: ate, eaten;
    drive: drove, driven; choose: chose, chosen; begin: began, begun; bind: bound; keep: kept;
    rise: rose, risen; fall: fell, fallen; grow: grew, grown; show: shown; say: said; meet: met;
    bite: bit, bitten; beat: beaten; strike: struck; shoot: shot; hit: hit; cut: cut; put: put;
    read: read; hurt: hurt; run: ran; go: went, gone; come: came; throw: threw, thrown; lead: led;
    hear: heard; think: thought; spend: spent; fly: flew, flown; freeze: froze, frozen; die: died;
    forget: forgot; forbid: forbade, forbidden; draw: drew, drawn; speak: spoke, spoken; feed: fed;
    sue: sued; owe: owed; own: owned; use: used
""")
IRREGULAR_NOUNS = respellings("""
    child: children; person: people; man: men; woman: women; mouse: mice; nucleus: nuclei;
    bacterium: bacteria, bacterial; mitochondrion: mitochondria; fungus: fungi; virus: viruses,
    viral; gas: gases; tooth: teeth
""")

SYNONYMS = respellings("""
    increase: rise, raise, grow; decrease: reduce, reduction, fall, drop, decline, diminish;
    greater: larger, bigger, higher, more, exceed; less: smaller, lower, fewer; large: big;
    buy: purchase; sell: sale; seller: vendor; tenant: lessee, renter; landlord: lessor;
    contract: agreement; lawyer: attorney; doctor: physician; car: automobile; child: kid;
    begin: start, commence; end: finish, terminate; need: require; allow: permit;
    prohibit: forbid, bar, ban, prevent, preclude; produce: generate, create, make, synthesize;
    show: demonstrate, prove, indicate, establish, confirm; state: say; give: grant, provide;
    receive: obtain, acquire; use: utilize; help: assist, aid; choose: select, pick; try: attempt;
    stay: remain; occur: happen; affect: impact, influence; mistake: error;
    intend: intent, intention, design; calculate: compute;
    evaluate: assess, check, determine, decide, examine, analyze, verify; legal: lawful;
    correct: right; fast: quick, rapid; quickly: rapidly; ill: sick; house: home;
    company: firm, corporation; employee: worker; violate: breach, violation; rich: wealthy;
    emit: emission, release, emitter; convert: transform; destroy: degrade, destruction;
    film: movie; live: reside; find: discover, realize, realise; whole: entire;
    main: primary, principal, chief; close: shut; repair: fix; build: construct; keep: retain;
    notify: inform; reject: refuse; die: death; pay: payment; apply: applicable; argue: argument;
    smart: intelligent, clever; liable: responsible; initial: original, first; total: overall;
    person: individual; speed: velocity; control: regulate, govern; harm: injure, injury;
    duty: obligation; important: crucial, essential; relevant: pertinent; consent: permission;
    change: alter, modify, vary; enough: adequate; move: travel; leave: depart; ask: request;
    harbour: harbor, port; suffer: incur; win: prevail; plane: airplane, aeroplane, aircraft;
    down: downward; further: farther
""")

# Each row is one scale, and words at different points of it exclude each other.
SCALES = """
    left | right; direct | inverse;
    increase gain add maximize | decrease lose subtract remove minimize | constant unchanged;
    greater above over maximum | less below under minimum | same; atleast | atmost;
    similar | differ different distinct; high | low; highest | lowest; large | small;
    largest greatest | smallest least; long longer | short shorter; taller | shorter;
    before earlier early precede | after later late follow | during;
    initial first | final last; begin | end stop; positive | negative | neutral; good | bad;
    better best | worse worst; strong stronger strongest | weak weaker weakest;
    hot warm | cold cool; fast faster quickly | slow slower slowly; old older | young younger;
    heavy heavier | lighter; win | lose; buy buyer | sell seller;
    lend lender creditor | borrow borrower debtor; plaintiff | defendant; landlord | tenant;
    employer | employee; guilty convict | innocent acquit;
    accept approve uphold affirm sustain give | reject deny overrule reverse dismiss;
    allow cause | prohibit; admit include | exclude; valid | void | voidable; civil | criminal;
    oral | write; public | private; mandatory | optional; succeed success pass | fail failure;
    sufficient | necessary; male man | female woman; dominant | recessive; alive live | dead die;
    absorb | emit; attract | repel; expand | shrink; acid acidic | base basic alkaline;
    activate stimulate promote | inhibit suppress; oxidize oxidation | decrease; open | close;
    inside internal within | outside external; up upward | down downward;
    north | south | east | west; import | export; input | output; even | odd; love | hate;
    support confirm show | oppose contradict refute disprove; enough | too;
    hourly | daily | weekly | monthly | quarterly | annually yearly; decade | century;
    ascending | descending; uppercase | lowercase;
    permanent | temporary; + | - | * multiply | / divide
"""

# Other words with these prefixes ("income", "discover") negate nothing.
NEGATED_BY_PREFIX = word_set("""
    invalid inadmissible incorrect inconsistent incomplete insufficient inapplicable ineligible
    inactive insoluble independent indirect inaccurate ineffective incompatible inadequate infinite
    invisible involuntary incompetent inorganic inelastic impossible improper impermissible
    impermeable immutable immortal illegal illegitimate irrelevant irreversible irregular
    irrational irrevocable disagree disagrees disallow disallowed dishonest dislike dislikes
    invalidate invalidates invalidated
""")
NEGATING_PREFIXES = ("in", "im", "il", "ir", "dis", "a", "an", "ab", "anti", "de", "mis")
CONTRASTING_PREFIXES = word_set("""
    hyper hypo endo exo inter intra extra pre post over under sub super homo hetero mono poly
    micro macro pro eu up down nano milli centi kilo mega giga
""")
DIRECTIONS = respellings("way: to, from, by; side: for, against")

# What a word makes of the number after it.
BOUNDS = respellings("""
    >: greater, over, above, beyond, longer, older; <: less, under, below, shorter, younger;
    >=: atleast, minimum; <=: atmost, maximum, within; before: before, until; after: after
""")

# "Managed to pay" asserts the payment, as "forgot to pay" and "plans to pay" do not.
ASSERTING = word_set("manage continue begin proceed go happen choose help serve act work use")

# A statement may add these, which say next to nothing.
LIGHT = word_set("""
    person thing fact case amount point explicitly expressly single individual specific particular
    solve calculate formula equation value statement
""")
