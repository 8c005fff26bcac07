"""Tables that follow no producer's schema, in which each column's meaning has to be decided."""
