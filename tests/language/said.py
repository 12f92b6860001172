"""A document's evidence in the words of the text, for tests to compare with."""

from builder.language import analyse, resolve


class Said:
    def __init__(self, *chunks, document="a.txt"):
        self.evidence = resolve(document, analyse(chunks))
        mentions = [mention for chunk in self.evidence for mention in chunk.mentions]
        self.names = {mention.name: mention for mention in reversed(mentions)}
        self.statements = [statement for chunk in self.evidence for statement in chunk.statements]

    def spelled(self, kind):
        return {name.spelling for name in self.names.values() if name.kind == kind and name.role != "implied"}

    def about(self, chunk=0):
        return {mention.name for mention in self.evidence[chunk].mentions if mention.role == "about"}

    def pairs(self, kind):
        return {(self._word(it.subject), self._word(it.object)) for it in self.statements if it.kind == kind}

    def triples(self, kind):
        chosen = [it for it in self.statements if it.kind == kind]
        return {(self._word(it.subject), self._word(it.predicate), self._word(it.object)) for it in chosen}

    def _word(self, key):
        return self.names[key].spelling if key in self.names else key
