# genopath: from a cohort's files to SNP → gene → phenotype paths and SNP → brain region models.

import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, os.path.join(workflow.current_basedir, "scripts"))

from genopath.workflow.session import start

session = start(workflow, config)
config, steps = session.plan.config, session.steps

RESULTS = session.results
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"


# What is redone follows from the steps' keys (see genopath.workflow.plan), and never from dates.
wildcard_constraints:
    key="|".join(session.plan.keys.values()),


include: "rules/prepare.smk"


if "network" in session.analyses:

    include: "rules/stability.smk"
    include: "rules/paths.smk"


if "roi" in session.analyses:

    include: "rules/roi.smk"


include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.provenance.input.files,
        rules.provenance.output,


onstart:
    session.on_start()


onsuccess:
    session.on_success()


onerror:
    session.on_error()
