"""How `evaluate` avoids doing the same work for every split and every K."""
