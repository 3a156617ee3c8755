import io

import pytest

from reference import InputError
from reference.tables import files, sources
from reference.tables.roles import Reading


def read(text, holds="costs", encoding=None, sheet=None, **options):
    stream = io.BytesIO(text if isinstance(text, bytes) else text.encode())
    return files.read_table(sources.read_text(stream, encoding, sheet), Reading(holds, **options))


def refusal(text, holds="costs", **options):
    with pytest.raises(InputError) as caught:
        read(text, holds, **options)
    return str(caught.value)
