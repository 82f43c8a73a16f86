"""Finding inputs that set the rare carries of a word program. Not trusted, and needs no prover.

The prover tries these inputs as counterexamples, and `witness` turns them into test vectors.
`patterns` is the cheap first try. `search` is the thorough one: it takes its targets from `goals`
and its candidates from `generator`, and runs them through `replay`.
"""
