from sotu_tui import discover_tools
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool

LEDGER = (
    Tool("list_invoices", "List the sales invoices of a customer", side_effect="read", domains=("sales",)),
    Tool("create_invoice", "Issue a sales invoice", side_effect="write", companion_tools=("get_tax_rates",)),
    Tool("delete_invoice", "Delete a draft invoice", side_effect="destructive"),
    Tool("delete_customer", "Delete a customer", side_effect="destructive"),
    Tool("get_customer", "One customer's address and balance", side_effect="read", aliases=("client card",)),
    Tool("get_tax_rates", "The current tax rates", side_effect="read"),
    Tool("send_email", "Send an email to anyone"),
    Tool("weather", "The forecast for a city", side_effect="read"),
    Tool("dashboard", "Headline figures", side_effect="read", is_core=True),
    Tool("notifications", "Unread notices", side_effect="read", is_core=True),
)


def offer_for(query, *tools, **options):
    """From the given tools, or from LEDGER."""
    return discover_tools(query, Catalog(tools or LEDGER), **options)


def names_for(query, *tools, **options):
    return offer_for(query, *tools, **options).names


def signals_of(offer, name):
    return {part.signal for part in offer.why(name).parts}
