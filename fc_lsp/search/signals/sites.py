"""The frames and paths that a report names."""

import numpy as np

from fc_lsp.search.signals.evidence import Evidence


def measure(evidence: Evidence) -> None:
    shortlist = evidence.shortlist
    files, places = np.zeros((len(evidence.files), 3)), np.zeros((len(shortlist.places), 2))
    for site, place in zip(evidence.context.sites, evidence.site_places, strict=True):
        is_frame, nearness = site.mention.is_frame, site.certainty / (1 + site.distance)
        own = evidence.files == site.file
        files[own] = np.maximum(
            files[own], (site.certainty * is_frame, nearness * is_frame, site.certainty * (not is_frame))
        )
        own = shortlist.places == place
        places[own] = np.maximum(places[own], (site.certainty, nearness))
    evidence.file_signals["file named in the query"] = files
    evidence.place_signals["line named in the query"] = places
