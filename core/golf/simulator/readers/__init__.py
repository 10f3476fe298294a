"""The readers: the Golf players that read the whole table, `expert` and `winner`.

A reader sees too much for its moves to fit in a table, so kernels work them out for each hand.
Both readers search one turn ahead and minimise the same sum (planning.py): their own expected loss,
plus a price for the card that they leave to the next player. They differ in the loss and the price:

    expert.py       the loss is the score
    winner.py       the loss is the probability of not winning the hand or match
    races.py        the probability of ending a match ahead of one rival, for `winner`

    observation.py  what a reader is allowed to see
    prospects.py    the expected loss after each way of ending the turn
    workspace.py    the working memory of the search

Each stage of a decision is done for all the hands before the next stage starts. The tables are too
large for the processor's nearer caches, and in a short loop it fetches several hands' rows at once.
"""
