"""A folder for each week, with a module for each task. Importing registers nothing: each week lists its checks.

`shared/` has the recipes and mistakes that several tasks use. `judging/` recognises and compares answers.
"""
