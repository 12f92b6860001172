"""The form of a name that a person gives to a collection, a source or an entry of the contract."""

import re

NAME = re.compile(r"\w[\w.-]{0,63}")
