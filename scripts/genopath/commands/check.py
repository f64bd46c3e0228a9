"""Read every input and say what was found, without fitting."""

import argparse
from pathlib import Path

from genopath import config

_ANALYSES = {"network": ("phenotypes", "Network"), "roi": ("rois", "ROI")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="the cohort's config file")


def main(args: argparse.Namespace) -> None:
    from genopath.data.assemble import assemble
    from genopath.data.describe import describe_cohort
    from genopath.data.findings import Findings, stop_on
    from genopath.data.summary import summarise
    from genopath.workflow.estimate import describe

    settings = config.load(args.config)
    summaries, problems = {}, []
    for analysis, (key, title) in _ANALYSES.items():
        if settings[key]:
            findings = Findings()
            parts = assemble(settings, analysis, None, findings)
            summaries[analysis] = summarise(analysis, parts, findings)
            problems += findings.problems
            print(f"== {title} analysis ==\n\n{describe_cohort(summaries[analysis])}\n", flush=True)
    stop_on(problems)
    suspects = {row["sample"] for summary in summaries.values() for row in summary["suspects"]}
    verdict = f"It can run, but look into the suspect samples above: {len(suspects):,}."
    print(f"{describe(settings)}\n\n{verdict if suspects else 'No problem was found.'}")
