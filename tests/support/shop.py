"""A small project to search."""

SHOP = {
    "src/billing/invoice.py": '''"""Invoices and their totals."""


class Invoice:
    """A bill for one order."""

    def __init__(self, lines):
        self.lines = lines

    def total_price(self, tax_rate):
        """Sum the lines and add tax."""
        subtotal = sum(line.price * line.quantity for line in self.lines)
        return subtotal * (1 + tax_rate)
''',
    "src/billing/refund.py": '''from billing.invoice import Invoice


def refund_amount(invoice: Invoice, tax_rate):
    """Give back the total price of an invoice, less the fee."""
    if not invoice.lines:
        raise ValueError(f"cannot refund invoice {invoice.number} because it has no lines")
    return invoice.total_price(tax_rate) - 2
''',
    "src/net/retry.go": """package net

// Backoff doubles the delay after each failed attempt.
type Backoff struct {
\tDelay int
}

// NextDelay schedules the next retry.
func (b *Backoff) NextDelay() int {
\tb.Delay *= 2
\treturn b.Delay
}
""",
    "src/net/socket.js": """export function closeIdleSockets(pool) {
  for (const socket of pool.idle) {
    socket.end("connection closed while idle");
  }
}
""",
    "src/auth/session.rb": """class Session
  def authenticate(user, password)
    user.digest == hash(password)
  end
end
""",
    "tests/test_invoice.py": """from billing.invoice import Invoice


def test_total_price_adds_tax():
    assert Invoice([]).total_price(0.2) == 0
""",
    "README.md": "# Shop\n\n## Deployment\n\nDeploy the shop with the release pipeline.\n",
    "deploy.yaml": "pipeline:\n  replicas: 3\n",
}
