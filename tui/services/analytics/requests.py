"""The parts of a `:chat` request."""

from collections.abc import Sequence

from models.errors import InputError
from models.inputs import Input, Say
from models.targets import Target, bigquery_parts
from models.values import JsonObject
from tui.config import Profile


def question(inputs: Sequence[Input]) -> JsonObject:
    match inputs:
        case [Say(text)] if text.strip():
            return {"userMessage": {"text": text}}
        case [] | [Say()]:
            raise InputError("The question is empty.")
    raise InputError("A data agent takes one question in words: no variables, events or files.")


def inline_context(target: Target, profile: Profile) -> JsonObject:
    context: JsonObject = {"datasourceReferences": _datasources(target, profile)}
    if profile.system_instruction:
        context["systemInstruction"] = profile.system_instruction
    options: JsonObject = {}
    if profile.max_billed_bytes:
        options["datasource"] = {"bigQueryMaxBilledBytes": str(profile.max_billed_bytes)}
    if profile.python_analysis:
        options["analysis"] = {"python": {"enabled": True}}
    if profile.chart_images:
        options["chart"] = {"image": {"svg": {}}}
    if options:
        context["options"] = options
    return context


def looker_credentials(profile: Profile) -> JsonObject:
    oauth: JsonObject
    if token := profile.looker_access_token:
        oauth = {"token": {"accessToken": token.reveal()}}
    elif (key := profile.looker_client_id) and (secret := profile.looker_client_secret):
        oauth = {"secret": {"clientId": key.reveal(), "clientSecret": secret.reveal()}}
    else:
        return {}
    return {"credentials": {"oauth": oauth}}


def _datasources(target: Target, profile: Profile) -> JsonObject:
    if target.kind == "bq":
        return {"bq": _bigquery(target.sources)}
    if target.kind == "looker":
        explores = [
            {"lookerInstanceUri": profile.looker_url, "lookmlModel": model, "explore": explore}
            for model, explore in (name.split("/") for name in target.sources)
        ]
        return {"looker": {"exploreReferences": explores}}
    return {"studio": {"studioReferences": [{"datasourceId": name} for name in target.sources]}}


def _bigquery(sources: Sequence[str]) -> JsonObject:
    tables, datasets = [], []
    for project, dataset, table in map(bigquery_parts, sources):
        if table:
            tables.append({"projectId": project, "datasetId": dataset, "tableId": table})
        else:
            datasets.append({"projectId": project, "datasetId": dataset})
    references: JsonObject = {"tableReferences": tables} if tables else {}
    if datasets:
        references["searchScope"] = {"includeDatasetReferences": datasets}
    return references
