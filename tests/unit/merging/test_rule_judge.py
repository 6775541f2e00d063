import asyncio
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning_consensus.merging.linkage import ACCEPTED
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.wordings import Pair
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning import lexicon

QUESTION = Question(
    id="q", collection="c", text="Which harbour froze first?", choices=("Oslo", "Riga")
)


def score(left, right, cosine, step_type="Fact"):
    pairs = [Pair(step_type, left, right, cosine), Pair(step_type, right, left, cosine)]
    forwards, backwards = asyncio.run(RuleJudge().compare(QUESTION, pairs))
    assert forwards == backwards
    return forwards


def pairs(table):
    return [tuple(row.strip().split(" | ")) for row in table.strip().splitlines()]


NEGATIONS = pairs("""
    The lease is valid. | The lease is not valid.
    The lease is valid. | The lease isn’t valid.
    The lease is valid. | The lease is invalid.
    The lease is enforceable. | The lease is unenforceable.
    The lease is binding. | The lease is unenforceable.
    The deposit is refundable. | The deposit is non-refundable.
    The gas is toxic. | The gas is nontoxic.
    The case is typical. | The case is atypical.
    The drug is harmful. | The drug is harmless.
    The court has jurisdiction. | The court lacks jurisdiction.
    The court has jurisdiction. | The court has no jurisdiction.
    The clerk filed the deed. | The clerk never filed the deed.
    The clerk filed the deed. | The clerk failed to file the deed.
    The clerk filed the deed. | The clerk refused to file the deed.
    The clerk filed the deed. | It is false that the clerk filed the deed.
    The clerk filed the deed. | We cannot tell whether the clerk filed the deed.
    The clerk did not file the deed. | It is unclear if the clerk filed the deed.
    The clerk did not know that it was forged. | The buyer did not know that it was forged.
    The clerk filed the deed. | It is unlikely that the clerk filed the deed.
    The clerk filed the deed. | The claim that the clerk filed the deed is false.
    The clerk filed the deed. | The clerk was unwilling to file the deed.
    Owls can see at night. | Owls cannot see at night.
    Police entered with a warrant. | Police entered without a warrant.
    Police entered with permission. | Police entered without consent.
    Both twins signed the will. | Neither twin signed the will.
    The tenant who paid was not evicted. | The tenant who did not pay was evicted.
    If it rains, the match is not played. | If it does not rain, the match is played.
    Ann signed but Raj did not sign. | Ann did not sign but Raj signed.
    Ann is tall and Raj is not. | Ann is not tall and Raj is.
    Not all metals rust. | No metals rust.
    Heating increases the pressure. | Heating decreases the pressure.
    The pressure rises as the gas warms. | As the gas warms, its pressure falls.
    Heating raises pressure and lowers density. | Heating lowers pressure and raises density.
    The second premise is true. | The second premise is false.
    Notice came before the sale. | Notice came after the sale.
    The reaction is exothermic. | The reaction is endothermic.
    The solution is hypertonic. | The solution is hypotonic.
    The fine is at least $50. | The fine is at most $50.
    The fine is at least $50. | The fine is $50.
    The fine is more than $50. | The fine is $50.
    The jury voted for the motion. | The jury voted against the motion.
    The parcel was sent to Oslo. | The parcel was sent from Oslo.
    The toll does not burden trade. | The toll burdens trade without serving safety.
    The patient has a rash. | The patient is free of rash.
    Drag is directly proportional to area. | Drag is inversely proportional to area.
    x > y | x < y
    x == y | x != y
    x ∈ S | x ∉ S
    Poet(Ann) | ~Poet(Ann)
    The clerk filed the deed. | The clerk forgot to file the deed.
    The clerk filed the deed. | The clerk avoided filing the deed.
    The clerk filed the deed. | The clerk decided against filing the deed.
    The clerk filed the deed. | The clerk has yet to file the deed.
    The clerk filed the deed. | The clerk should have filed the deed.
    The clerk filed the deed. | The question is whether the clerk filed the deed.
    The drink contains sugar. | The drink is sugar-free.
    The data support the theory. | The data refute the theory.
    The drug causes swelling. | The drug prevents swelling.
    The search was not unfair. | The search was unfair.
""")
NUMBERS = pairs("""
    The notice period is 30 days. | The notice period is 60 days.
    The notice period is three days. | The notice period is four days.
    The notice period is one day. | The notice period is two days.
    The notice period is 30 days. | The notice period is 30 months.
    The jury had twenty-one members. | The jury had twenty members.
    The offset is -2. | The offset is 2.
    The offset is minus two. | The offset is two.
    The ferry sails at 3 am. | The ferry sails at 3 pm.
    The ferry has a mast. | The ferry has three masts.
    The war ended in 1721. | The war ended before 1721.
    The dose is 5 mg. | The dose is 5 g.
    The output is 5 mW. | The output is 5 MW.
    The dose is 0.5 mg. | The dose is 5 mg.
    The fee is $40. | The fee is €40.
    The award was $2 million. | The award was $2 billion.
    The rate is 3 × 10^8 per hour. | The rate is 3 × 10^-8 per hour.
    The sale closed on 3 May 2019. | The sale closed on 3 June 2019.
    The sale closed on 2019-03-04. | The sale closed on 2019-04-03.
    Section 151(b) applies. | Section 151(c) applies.
    Section 151(b) applies. | Section 151 applies.
    Title VII applies. | Title IX applies.
    The first witness lied. | The third witness lied.
    The fee rose from 3 to 5. | The fee rose from 5 to 3.
    It has 2 oars and 3 sails. | It has 3 oars and 2 sails.
    It has 2 oars and 2 sails. | It has 2 oars and 3 sails.
    The total is 2 + 3 = 5. | The total is 2 + 3 = 6.
    2 + 3 = 5 | 1 + 4 = 5
    The area is a + b. | The area is a - b.
    The area is x^2. | The area is x^3.
    The fee is more than $70. | The fee must be no more than $70.
    The fee exceeds $70. | The fee is at least $70.
    The fee is under $70. | The fee is $70 or less.
    The fee is up to $70. | The fee is $70.
    The jar has fewer than 20 cells. | The jar has no fewer than 20 cells.
    The pH is < 7. | The pH is ≤ 7.
    Appeals are filed within 30 days. | Appeals are filed after 30 days.
    The price rose by 20%. | The price rose to 20%.
    The rent is $500 per week. | The rent is $500 per month.
    The ratio of cats to dogs is 3 to 1. | The ratio of cats to dogs is 1 to 3.
    The cart gains 3 m/s^2. | The cart gains 3 m/s.
    The bell rang once. | The bell rang twice.
    The volume grows tenfold. | The volume grows fivefold.
    Ann makes 12 payments of $300. | Ann makes 300 payments of $12.
""")
PARTIES = pairs("""
    The landlord owes the tenant. | The tenant owes the landlord.
    The landlord owes the tenant $90. | The landlord is owed $90 by the tenant.
    The landlord owes the tenant. | The tenant owes money to the landlord.
    The landlord sued the tenant. | The tenant took the landlord to court.
    The tenant owes $90. | The tenant is owed $90.
    Ann was sued by Raj. | Raj was sued by Ann.
    A is greater than B. | B is greater than A.
    A owes B. | B owes A.
    Ann gave Raj the keys. | Raj gave the keys to Ann.
    Ann is Raj's guardian. | Raj is Ann's guardian.
    Ann paid Raj's debt. | Raj paid Ann's debt.
    Ann told Raj that Raj must leave. | Raj told Ann that Ann must leave.
    Heat flows from the rod to the bath. | Heat flows to the rod from the bath.
    The court held that the bank misled the firm. | The court held that the firm misled the bank.
    If Ann pays Raj, the debt ends. | If Raj pays Ann, the debt ends.
    Density equals mass divided by volume. | Mass equals density divided by volume.
    The ratio is 2/3. | The ratio is 3/2.
    The broker signed the form. | The notary signed the form.
    Jazz is a branch of music. | Bebop is a branch of jazz.
    The coach replaced Kim with Lee. | The coach replaced Lee with Kim.
    Acme's purchase of Bolt was lawful. | Bolt's purchase of Acme was lawful.
    They owe us money. | We owe them money.
    The tenant got sued by the owner. | The tenant sued the owner.
    Salt moves from the cell into the bath. | Salt moves into the cell from the bath.
    Owes(Ann, Raj) | Owes(Raj, Ann)
""")
IMPLICATIONS = pairs("""
    If it rains, then the path is wet. | If the path is wet, then it rains.
    If it rains, the path is wet. | It rains if the path is wet.
    If it rains the path is wet. | If the path is wet it rains.
    If P then Q. | If Q then P.
    P implies Q. | Q implies P.
    The alarm rings if the door opens. | The alarm rings only if the door opens.
    The alarm rings if the door opens. | The alarm rings unless the door opens.
    The alarm rings if the door opens. | The alarm rings if and only if the door opens.
    The alarm rings if the door opens. | The alarm rings.
    The alarm rings when the door opens. | The alarm rings.
    The alarm rings when the door opens. | When the alarm rings, the door opens.
    The alarm rang because the door opened. | The door opened because the alarm rang.
    The alarm rang because the door opened. | The alarm rang, so the door opened.
    The alarm rang before the door opened. | Before the alarm rang, the door opened.
    All squares are rectangles. | All rectangles are squares.
    All A are B. | All B are A.
    Every poet is a dreamer. | If someone is a dreamer, they are a poet.
    All members can vote. | Only members can vote.
    Everyone who sings dances. | Everyone who dances sings.
    People who sing get applause. | People who get applause sing.
    Smoking causes cancer. | Cancer causes smoking.
    It fails, since Ann is bound if she signs. | It fails, since Ann signs if she is bound.
    Rex is tame because all pets are calm. | Rex is tame because if it is calm, it is a pet.
    Ann says that if a bird sings, it is male. | Ann says that if a bird is male, it sings.
    Ann is wise, and all judges are wise. | Ann is wise, and all wise people are judges.
    Once the ice melts, the sea warms. | Once the sea warms, the ice melts.
    Where there is smoke, there is fire. | Where there is fire, there is smoke.
    Whoever lies is punished. | Whoever is punished lies.
    Acids turn litmus red. | Whatever turns litmus red is an acid.
    The fever results from the rash. | The fever results in the rash.
""")
OTHER_DIFFERENCES = pairs("""
    The deed names Ann. | The deed names Eve.
    Option A is wrong. | Option C is wrong.
    Choice (a) is wrong. | Choice (b) is wrong.
    All metals conduct. | Some metals conduct.
    Metals conduct. | Most metals conduct.
    He signed the deed. | She signed the deed.
    Ann sings and dances. | Ann sings or dances.
    Ann sings or dances. | Ann sings.
    The buyer must pay. | The buyer may pay.
    The buyer must be notified. | The buyer can be notified.
    The buyer paid. | The buyer might have paid.
    The buyer paid. | The buyer alleges that she paid.
    The parent is DD. | The parent is Dd.
    The parent is AaBb. | The parent is Aabb.
    The gas is CO. | The gas is CO2.
    The string is 'abc'. | The string is 'Abc'.
    The string is 'a b'. | The string is 'a  b'.
    The string is ''. | The string is ' '.
    The list is [1, 2]. | The list is [2, 1].
    The value is '7'. | The value is 7.
    The code calls lstrip(). | The code calls rstrip().
    Rex is a pet. | It is possible for Rex to be a pet.
    Rex is a pet. | Rex can be a pet.
    All staff get a bonus. | All staff except interns get a bonus.
    If it rains, we sing or read. | If it rains or snows, we sing or read.
    Our best ground of appeal is that Raj lied. | Our best ground of appeal is that jurors slept.
    The appeal fails because it was late. | The appeal fails because the fee bounced.
""")
DETAILS = pairs("""
    The tenant paid the rent. | The tenant paid the rent in cash.
    The seller sent the goods to the depot. | The seller sent the damaged goods to the depot.
    The officer searched the car. | The officer illegally searched the car.
    The former tenant owes the rent. | The tenant owes the rent.
    The tenant's agent paid the rent. | The tenant paid the rent.
    The sum is even. | The sum of the digits is even.
    The patient was given penicillin. | The patient was given an overdose of penicillin.
    Ann had begun building a fence on the lot. | Ann's building of a fence on the lot was bad faith.
    Ann quickly sent the goods by rail. | Ann's shipment of the goods by rail violated the statute.
    Gifts are usually final. | Gifts are usually final unless coerced.
    The ship froze. | The ship froze in the harbour.
    The tenant paid the rent. | The tenant paid the rent and repaired the roof.
    The offer was made on 3 May. | The offer was made on 3 May; it lapsed.
    The insurer refused the claim. | The insurer refused the claim because it was late.
    Ann owns the farm. | Ann and Raj own the farm.
    Ann sued Raj. | Ann sued Raj, and Raj sued Ann.
    Ann paid. | Option B states that Ann paid.
    The act limits the force to citizens. | Ann fights the act that limits the force to citizens.
    If Rex is a dog, it barks. | If Rex is a dog, it barks, as all dogs bark.
    The heir showed the will to the court. | The heir showed the forged will to the court.
    Ann sent the goods by rail. | By May, Ann sent the goods by rail.
    So x = 5. | Assuming that the rod is thin, x = 5.
    Hearsay is an oral statement offered as true. | Her answer is an oral remark offered as true.
    The debt follows from premise 3. | The debt follows from premise 4.
""")
IDIOMS_AND_HEDGES = pairs("""
    The tenant has the right to sublet. | The tenant waived the right to sublet.
    The tenant has the right to sublet. | The tenant's right to sublet has lapsed.
    The tenant has the right to sublet. | The tenant used to have the right to sublet.
    The distance is -(-25 cm). | The distance is -25 cm.
    No law states that the tenant must pay rent. | The tenant must pay rent.
    Ohio law states that the tenant must pay. | Federal law states that the tenant must pay.
    F = ma, where m is the mass of the Earth. | F = ma, where m is the mass of the satellite.
    U = mgh, where h is the height, and energy is not conserved. | U = mgh.
    In part (a) the force F = 10 N. | In part (b) the force F = 10 N.
    Ann has the right to sublet the flat. | Ann waives the right to sublet the small apartment.
    The firm holds a licence to trade. | The firm gave up its licence to trade.
    The defence is available to the captain. | The defence is off the table for the captain.
    The tenant paid the rent. | The tenant probably paid the rent.
    The tenant paid the rent. | The tenant supposedly paid the rent.
    The tenant paid the rent. | The tenant will pay the rent.
    The tenant pays the rent. | The tenant should pay the rent.
    The tumour is benign. | The tumour seems to be benign.
    The signal comes from a pulsar. | The signal is thought to come from a pulsar.
""")
GRAMMAR = pairs("""
    The man who hit the guard fled. | The man whom the guard hit fled.
    The firm that sued the family won. | The firm that the family sued won.
    The dog that bit the boy ran off. | The dog the boy bit ran off.
    The witness who accused the clerk lied. | The witness accused by the clerk lied.
    Mia is the mother of Zoe. | Mia's mother is Zoe.
    Lena is Omar's teacher. | Lena's teacher is Omar.
    Ann is the guardian of Eve. | Ann has Eve as her guardian.
    The box contains the bag. | The box is contained in the bag.
    The buyer paid the agent. | The buyer paid for the agent.
    Rex is a pet. | Rex has a pet.
""")
LONG = "After a long hearing on the merits, the tribunal {} the decision of the planning board."
UNLISTED_OPPOSITES = [
    (LONG.format("ratified"), LONG.format("quashed")),
    (LONG.format("stood by"), LONG.format("tore up")),
    (LONG.format("ratified"), LONG.format("quashed").replace("hearing", "session")),
]
FORMULAS = pairs(r"""
    We have (a + b)^2 = a^2 + 2ab + b^2. | We have (a + b)^2 = a^2 + b^2.
    We have $(a-b)^2 = a^2 - 2ab + b^2$. | We have $(a-b)^2 = a^2 + 2ab - b^2$.
    The area is $\frac{a}{b+c}$. | The area is $\frac{a}{b}+c$.
    The value is \(2^{n+1}\). | The value is \(2^n+1\).
    We get $\sqrt{x^2 + y^2} = 5$. | We get $\sqrt{x^2} + y^2 = 5$.
    The integral is $\int_0^1 x dx$. | The integral is $\int_1^0 x dx$.
    So y = 2(x + 1). | So y = 2x + 1.
    So y = 1 - x. | So y = x - 1.
    The total is (2 + 3) * 4 = 20. | The total is 2 + 3 * 4 = 20.
    The energy is E = mc². | The energy is E = mc.
    The speed is v = u + at. | The speed is v = at.
    f'(x) = 3x^2 | f(x) = 3x^2
    The count is n! / k!. | The count is n / k!.
    So ~P holds. | So P holds.
    The value is -x. | The value is x.
    The roots are x = ±3. | The roots are x = 3.
    We have x = 5 and y = 3. | We have x = 3 and y = 5.
    We have 0 < x < 5. | We have x < 5.
    So x ∈ [0, 1). | So x ∈ [0, 1].
    The set is A ∪ B. | The set is A ∩ B.
    We have a × b = c. | We have a · b = c.
    ∀x ∃y Loves(x, y) | ∃x ∀y Loves(x, y)
    The function returns s[1:]. | The function returns s[:1].
    The area is x**2. | The area is x*2.
    The string is 'a*b'. | The string is 'ab'.
    The index is i // 2. | The index is i / 2.
    result = char + result | result = result + char
    C(10,4) = 210 | $\binom{10}{4} = 120$
    C(10,4) = 210 | $\binom{10}{6} = 210$
    C(10,4) = 210 | 10P4 = 210
    The focal length is 40 cm. | The focal length is 40 m.
    The chance is 3/4. | The chance is 0.34.
    $d_1 \equiv 5 \pmod{7}$ | d1 ≡ 5 mod 9
    $d_1 \equiv 5 \pmod{7}$ | d2 ≡ 5 mod 7
    F = kx, where k = 3. | F = kx, where k = 4.
""")
OTHER_LANGUAGES = pairs("""
    Der Mieter hat die Miete gezahlt. | Der Mieter hat die Miete nicht gezahlt.
    Der Hund beißt den Mann. | Den Hund beißt der Mann.
    Le locataire a payé le loyer. | Le locataire n'a pas payé le loyer.
    Juan paga. | Juan no paga.
    Maria canta bene. | Maria canta male.
    Mpangaji amelipa kodi ya mwezi Mei. | Mpangaji hajalipa kodi ya mwezi Mei.
    Арендатор внёс плату за май. | Арендатор не внёс плату за май.
    租客支付了五月的租金。 | 租客没有支付五月的租金。
    The court held that der Mieter hat gezahlt. | The court held that der Mieter hat nie gezahlt.
""")
PARAPHRASES = pairs(r"""
    The lease is not valid. | The lease is invalid.
    The lease isn't valid. | The lease is not valid.
    The clerk failed to file the deed. | The clerk did not file the deed.
    The court lacks jurisdiction. | The court does not have jurisdiction.
    No reptiles have fur. | Reptiles do not have fur.
    We cannot tell whether Ann signed. | It is unclear if Ann signed or not.
    The fine is $1,000. | The fine is 1000 dollars.
    The fine is $1,500,000. | The fine is $1.5 million.
    The notice period is three days. | The notice period is 3 days.
    The hall seats two hundred and five. | The hall seats 205.
    The rate is 5%. | The rate is five percent.
    The mass is 2.50 kg. | The mass is 2.5 kilograms.
    The sale closed on May 3, 2019. | The sale closed on 3 May 2019.
    The total cost is 20 + 5 = 25. | The total cost is 25.
    Water boils at 100 degrees Celsius. | The boiling point of water is 100 °C.
    The landlord sued the tenant. | The tenant was sued by the landlord.
    The landlord owes the tenant $90. | The tenant is owed $90 by the landlord.
    The landlord must repair the roof. | The roof must be repaired by the landlord.
    The landlord must repair the roof. | The landlord is required to fix the roof.
    Ann did not write the letter. | The letter was not written by Ann.
    Ann gave Raj the keys. | Ann gave the keys to Raj.
    Ann and Raj signed the deed. | Raj and Ann signed the deed.
    A and B are true. | B and A are true.
    The flag is red, green and blue. | The flag is blue, green and red.
    Ann is married to Raj. | Raj is married to Ann.
    Oslo is the capital of Norway. | The capital of Norway is Oslo.
    Oslo is the capital of Norway. | Norway's capital is Oslo.
    Force equals mass times acceleration. | Mass times acceleration equals force.
    In 2019, Ann sold the farm. | Ann sold the farm in 2019.
    Ann bought the car. | Ann purchased the automobile.
    If it rains, then the path is wet. | The path is wet if it rains.
    If P, Q. | Q if P.
    If it rains, the path is wet. | Whenever it rains, the path is wet.
    The alarm rang because the door opened. | Since the door opened, the alarm rang.
    The alarm rang because the door opened. | The door opened, so the alarm rang.
    All squares are rectangles. | Every square is a rectangle.
    All poets are dreamers. | If someone is a poet, then they are a dreamer.
    Therefore, the lease has ended. | The lease ended.
    Heating increases the pressure. | Heating raises the pressure.
    The fee is at most $70. | The fee does not exceed $70.
    The fee is $70 or less. | The fee is no more than $70.
    The fee is more than $70. | The fee exceeds $70.
    The search was not unfair. | The search was fair.
    The clerk managed to file the deed. | The clerk filed the deed.
    The band plays on Monday on the pier. | The band plays on the pier on Monday.
    We hire cooks trained here or cooks who won. | We hire cooks who are trained here or who won.
    The ship left the harbour. | The ship left the port.
    The witness probably lied. | The witness likely lied.
    The sum exactly matches the debt. | The sum matches exactly the debt.
    The man who hit the guard fled. | The man that hit the guard fled.
    Mia is the mother of Zoe. | Mia is Zoe's mother.
    The right to sublet was waived by the tenant. | The tenant waived the right to sublet.
    The evidence is hearsay. | The evidence constitutes hearsay.
    The tenant paid the rent. | Premise 2 states that the tenant paid the rent.
    The tenant paid the rent. | Finally, we see that the **tenant** paid the rent.
    The ice is thick. | The ice in the harbour is thick.
    Mitochondria produce ATP. | Mitochondria make ATP.
    The café owner paid the rent. | The rent was paid by the café owner.
    Der Mieter hat gezahlt. | der Mieter hat gezahlt
    We have (a + b)^2 = a^2 + 2ab + b^2. | We have (a+b)² = a² + 2ab + b².
    We have \((a + b)^{2} = a^{2} + 2ab + b^{2}\). | Thus (a + b)^2 = a^2 + 2*a*b + b^2.
    The area is $\pi r^2$. | The area is πr².
    The ratio is $\frac{a+b}{c}$. | The ratio is (a + b)/c.
    The root is √2. | The root is $\sqrt{2}$.
    So $x \leq 5$. | So x <= 5.
    We have (a + b)^2 = a^2 + 2ab + b^2. | Expanding gives (a+b)^2 = a^2+2ab+b^2.
    We have (a + b)^2 = a^2 + 2ab + b^2. | By the binomial theorem, (a+b)^2 = a^2+2ab+b^2.
    The mass of the block is 5 kg. | The block has a mass of 5 kg.
    The notice was late. | As noted above, the notice was late.
    The notice was late. | The notice, on the other hand, was late.
    If Rex barks, he is a dog. | If Rex barks, then, by premise 4, he is a dog.
    The statement is hearsay. | The statement by the clerk is hearsay.
    The buyer has the right to rescind. | The buyer is entitled to rescind.
    The power is 5 W. | The power used by the lamp is 5 W.
    The power is 2 * 50 = 100 W. | The power is 50 × 2 = 100 W.
    So E = hc/λ. | So $E = \frac{hc}{\lambda}$.
    A late notice is void. | According to the Housing Act, a late notice is void.
    F = ma | $F = m \cdot a$
    C(10,4) = 210 | $\binom{10}{4} = 210$
    C(10, 4) = 210 | 10 choose 4 = 210
    10C4 = 210 | ${10 \choose 4} = 210$
    ${}^{10}C_{4} = 210$ | \[ \dbinom{10}{4}=210 \tag{2} \]
    $d_1 \equiv 5 \pmod{7}$ | d1 ≡ 5 (mod 7)
    The focal length is 40 cm. | The focal length is 0.4 m.
    The chance is 3/4. | The chance is 75%.
    $I = 40W/12V = 3.33A$ | I = 40/12 = 3.33 A
    The power is P = IV. | The power is P = IV, where I is the current and V is the voltage.
    The energy is (1/2)(10 kg)(2 m/s)^2 = 20 J. | The energy is 0.5 × 10 × 2^2 = 20 J.
""")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        *NEGATIONS,
        *NUMBERS,
        *PARTIES,
        *IMPLICATIONS,
        *OTHER_DIFFERENCES,
        *DETAILS,
        *IDIOMS_AND_HEDGES,
        *GRAMMAR,
        *UNLISTED_OPPOSITES,
        *FORMULAS,
        *OTHER_LANGUAGES,
    ],
)
def test_different_claims_are_forbidden_at_any_cosine(left, right):
    assert score(left, right, 1.0) == 0


@pytest.mark.parametrize(("left", "right"), PARAPHRASES)
def test_paraphrases_are_accepted(left, right):
    assert score(left, right, 0.8) > ACCEPTED


def test_a_loose_paraphrase_is_left_to_its_likeness():
    left = "The key element of theft is the intent to deprive the owner of the goods."
    right = "Theft as a crime requires an intent to deprive the owner of the goods."

    assert 0 < score(left, right, 0.3) < ACCEPTED < score(left, right, 0.9)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("The tenant has the right to sublet", "The tenant waived the right to sublet"),
        ("The lease is void", "The lease is void and the deposit is lost"),
        *OTHER_LANGUAGES,
    ],
)
def test_positions_that_differ_or_cannot_be_read_are_forbidden(left, right):
    question = replace(QUESTION, choices=(), open_ended=True)

    assert asyncio.run(RuleJudge().compare(question, [Pair("Conclusion", left, right, 1.0)])) == [0]


WORDS = [*sorted(lexicon.FUNCTION_WORDS), "Ann", "paid", "'s", "3", "two", "=", "-", "A", "known"]
WORDS += ["x", "(", ")", "^", "$", "{", "}", r"\frac", "²", "nicht"]
texts = st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(texts, texts)
def test_any_two_texts_get_one_score_in_range(left, right):
    assert 0 <= score(left, right, 0.9) <= 1


@pytest.mark.parametrize(
    "piece", ["9", "1,", " '", '"', "[", "so ", "un", "hundred ", "if a ", " "]
)
def test_a_long_run_of_one_piece_gets_a_score(piece):
    assert 0 <= score(piece * 2_000, piece * 2_001 + "x", 0.9) <= 1
