"""A folder for each week, with a module for each task. Each module ends with its `EXERCISE`, which the week lists.

`shared/` has the recipes and mistakes that several tasks use. `judging/` recognises and compares answers.

A module's docstring ends with its marking scheme, which `python -m tests.checks.schemes` writes. To read its code:
- A mistake's `credit` is the share of the marks that it keeps, and is 0 unless it is given. `traits` cost nothing:
  they only guide the diagnosis. `riskgrader verify` lists every mistake of every task, with its credit.
- Answers share the task's points by `weight`. With a function too, the lower of the two marks counts.
- `Uses` names an earlier answer to follow through from. `Repeated` is their earlier code, run for this task.
- `Search`, `extras`, `proves` and `telltale_code` are for work under the student's own names: how to find an answer,
  what else is judged if it is there, which earlier answers it vouches for, and what an attempt's code looks like.
"""
