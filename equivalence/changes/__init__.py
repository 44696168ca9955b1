"""Accounts for what changed between the sides beyond the migration.

Each file is reduced to an outline of its statements, which a baseline can hold in place of the
source. A changed statement that an agent or its caller reaches must have been run or compared.
"""
