"""The words around a verdict in languages other than English, as parts of patterns.

Each has German, French, Spanish, Portuguese and Russian, then Chinese, Japanese and Korean.
They are matched ignoring case.
"""

_ANSWER = "(?:end)?antwort|gabarito|réponse|respuesta|resposta|risposta|antwoord|ответ"
_RESULT = "(?:end)?ergebnis|lösung|résultat|resultado|solución|solução|результат|итог"
_WHICH = (
    r"(?: (?:finale?|correct[ea]?|correta|exacte|definitiva)| auf die(?:se)? frage"
    r"| à (?:la|cette) question| a (?:la|esta) pregunta| на (?:этот )?вопрос){0,2}"
)
_IS = (
    r"(?: (?:ist|lautet|beträgt|est|serait|sera|es|sería|será|é|è|равен|будет)\b"
    r"| [-–—] |[^\S\n]?[:：=])"
)

# What stands before a verdict. "Solution:" may head the working, so it needs a last short line.
CUE = (
    rf"\b(?:{_ANSWER}){_WHICH}[*_]{{0,2}}+{_IS}"
    rf"|\b(?:{_RESULT}){_WHICH}[*_]{{0,2}}+{_IS}(?=[^\n=:]{{1,30}}\s*+\Z)"
    r"|\b(?:ist|lautet) die (?:\w+ )?antwort\b|\brichtig ist\b"
    r"|\bправильный вариант[: –—-]|\bответом (?:является|будет)|(?:\bответ|答え)(?= \d)"
    r"|\b(?:opción|opção|alternativa|option) corr(?:ect[ea]|eta) (?:es|é|est)\b"
    r"|(?:答案|正确选项)\*{0,2}+(?:[就应該该]{0,2}(?:[是为為]|选择?)| ?[：:])|故选"
    r"|【答案】|(?:本题|应|所以|因此|(?<!\w))选(?=[A-Z])|最终结果[是为：]"
    r"|(?:答え|正解|[回解]答)\*{0,2}+は|(?:答え?|正解)\*{0,2}+ ?[：:]"
    r"|(?<![가-힣])(?:정답|답변?)\*{0,2}+(?:[은는]| ?[：:])"
)
FINAL = r"endgültige |finale |окончательный |итоговый |最[终終](?:的な?|の)?|최종 ?"
# What may stand between the cue and the verdict.
LEAD_IN = (
    r"(?:also|daher|somit|folglich|donc|alors|entonces|por (?:lo )?tanto|portanto|это)\b,?"
    r"|(?:die |l'|la |le |a )?(?:antwort|option|opción|opção|alternativa|letra|lettre|choix)\b"
    r"|(?-i:la|a)(?= \(?(?-i:[A-Z])\b)|вариант\b|选项|選択肢|[、，]"
)
ROUGHLY = r"(?:etwa|ungefähr|ca\.|environ|aproximadamente|примерно|около|de) |大?约|約|약 "
# The verb or the courtesy that closes the sentence after the verdict.
CLOSING_VERB = (
    r"です|でした|である|と(?:なり|思い)ます|になります|となる| ?(?:입니다|이다|예요|이에요)"
)
IS_RIGHT = r" ist (?:richtig|korrekt)| es correcta| est correcte|项?正确|が正解|[이가] 정답"
BECAUSE = (
    r"weil|denn|car(?= (?:l[ea]?s?|ils?|elles?|c(?:e|'|et|ette|es)?|on|nous|une?|\d++)\b)|parce"
    r"|puisque|porque|ya que|pues|pois|потому|так как|поскольку"
)
# Before a cue, and after a verdict.
WRONG = r"\b(?:falsche|nicht|mauvaise|неправильный|неверный) |不|错误的?|間違った|틀린 ?"
DENIED = r"で[はも](?:な|あり)|でも\w{1,3}でもな|じゃな|[이가] ?아[니닙닌]"
OR = r"(?:oder|ou|o|или)\b|或者?|还是|または|又は|또는"
AND = r"(?:und|et|y|e|и)\b|[和与と、]"
NO_VALUE = (
    r"(?:nicht|wie folgt|folgende\w*|(?-i:pas)|la suivante|no es|la siguiente|a seguinte|не"
    r"|следующ\w+|richtig|falsch|correct[ea]|correta|верн\w+)\b|以下|如下|次の|다음|正确的|错误的|多少|什么"
)
# A condition, unless it is only a way of working: "wenn wir addieren".
IF = (
    r"\b(?:wenn|falls|wäre|si|(?-i:Se)|если)\b(?! (?:wir|man|nous|on|l'on|мы|se|\w+mos|\w+ть)\b)"
    r"|如果(?!我们)|假[如设]|もし|만약"
)
DOUBT = (
    r"\b(?:moment|warte|korrektur|attende?[sz]|en fait|espera|corrección|correção|na verdade"
    r"|подожди(?:те)?|стоп|исправление)\b|等等|等一下|不对|更正|纠正|待って|訂正|잠깐|정정"
)
THEREFORE = (
    r"(?:also|daher|somit|folglich|damit|insgesamt|donc|ainsi|par conséquent|au total|por lo tanto"
    r"|por tanto|entonces|así|en total|portanto|logo|assim|então|итак|значит|таким образом"
    r"|en conclusi[oó]n|следовательно|поэтому|итого|всего)\b"
    r"|因此|所以|综上|故|したがって|従って|よって|つまり|따라서|그러므로"
)
IN_ALL = r"\b(?:also|somit|insgesamt|donc|(?:au|en|no) total|всего)\b|[一总]共|合計|全部で|총 "
NEGATION = (
    r"\b(?:nicht|kein\w*|pas|no(?! total)|não|не)\b|[不没未]|ない|ません(?<!できません)|않|아니"
)
BOUND = (
    r"\b(?:als|mindestens|höchstens|(?:plus|moins|más|menos|mais) de|au moins|al menos|более"
    r"|менее)\b|至少|最多|超过|以[上下内]|이[상하]"
)
QUESTION_LABEL = (
    r"(?:frage|aufgabe|problème|exercice|pregunta|problema|pergunta|questão|вопрос|задача|问题|問題"
    r"|题目|質問|[问問]|질문|문제)"
)
ASKS_A_FIGURE = (
    r"\b(?:wie ?(?:viel\w*|lange?|alt|weit|hoch|groß|oft)|berechne\w*|combien|calcul[ae]z?"
    r"|quel(?:le)? (?:est|sera) l[ea] (?:nombre|montant|somme|prix)|cuánt[oa]s?|quant[oa]s?"
    r"|скольк\w+|вычисли\w*)\b|多少|几|计算|いくつ|いくら|何[^\W\d_぀-ヿ]|何[ァ-ヿ]|몇|얼마"
)
ASKS_A_COUNT = (
    r"\b(?:wie ?viele|combien d|cuánt[oa]s\b|quant[oa]s\b|сколько)|(?:多少|几)[个只本人名种]"
    r"|いくつ|何[個人本冊枚匹]|몇 ?[개명권마]"
)
ASKS_AN_ORDER = r"\b(?:reihenfolge|ordre|orden\w*|ordem|поряд\w+)\b|顺序|依次|分别|排列|順|순서"
ASKS_FOR_ALL = (
    r"\b(?:löse\w*|lösungen|nullstellen|alle|welche|réso\w+|racines|tou(?:te)?s|quel(?:le)?s"
    r"|res[ou]e?lv\w+|soluc\w+|soluç\w+|raíces|raízes|tod[oa]s|реши\w*|решени\w+|корни|все)\b"
    r"|解|根|所有|哪些|すべて|풀|모든|근"
)
