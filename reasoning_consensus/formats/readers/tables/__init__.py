"""Tables: `containers` opens one, `columns` names its fields, and `rows` makes questions."""
