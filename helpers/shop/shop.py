"""What a worker may ask of the shop. There is no method that refunds or changes an order."""

import re

from ..base.errors import InputError
from ..base.messages import say
from . import tickets
from .database import Row, query
from .english import english
from .mentions import product_words, words_in
from .rules import TODAY


class Shop:
    """The shop's data, as lists of dicts. `today` is fixed at 2026-04-15."""

    today = TODAY

    def customers(self) -> list[Row]:
        return query("SELECT customer_id, name FROM customers")

    def customer(self, customer: str) -> Row:
        known = {row["customer_id"]: row for row in self.customers()}
        if not isinstance(customer, str) or customer not in known:
            raise InputError(say("shop.unknown_customer", customer=customer, names=", ".join(known)))
        return known[customer]

    def orders(self, customer: str) -> list[Row]:
        """This customer's orders, newest first. It is the only way to read an order."""
        return query(
            "SELECT order_id, product_id, name AS product, color, size, quantity, price * quantity AS amount, status,"
            " ordered_on, shipped_on, due_on, delivered_on, returned_on, refunded_on"
            " FROM orders JOIN products USING (product_id) WHERE customer_id = ? ORDER BY order_id DESC",
            self.customer(customer)["customer_id"],
        )

    def catalogue(self) -> list[Row]:
        """Every product, with its price and the words that people use for it."""
        return query("SELECT * FROM products")

    def products(self, text: str) -> dict[str, list[Row]]:
        """Each word in the text that names products, with the products it may mean."""
        by_word: dict[str, list[Row]] = {}
        makes: set[str] = set()
        for product in self.catalogue():
            for word in product.pop("keywords").split("|"):
                by_word.setdefault(word, []).append(product)
            makes |= set(product["name"].split())
        named = {typed: by_word[word] for typed, word in product_words(text, by_word, makes).items()}
        exact = [rows[0] for rows in named.values() if len(rows) == 1]
        # Beside 운동화, the word 신발 means the same pair and not every shoe.
        return {
            word: rows for word, rows in named.items() if len(rows) == 1 or not any(p in rows for p in exact)
        }

    def stock(self, product_id: str) -> list[Row]:
        return query("SELECT color, size, quantity, restock_on FROM stock WHERE product_id = ?", product_id)

    def search_stock(self, text: str) -> dict[str, int]:
        """How many are left of each product that the text names, by "product colour size"."""
        return {
            f"{product['name']} {row['color']} {row['size']}": row["quantity"]
            for products in self.products(text).values()
            for product in products
            for row in self.stock(product["product_id"])
        }

    def rules(self) -> list[Row]:
        """Every policy passage, with a name for it. One that rules.csv does not list is named by its id."""
        return query(
            "SELECT passage_id, title, text, coalesce(name, passage_id) AS name, coalesce(meaning, text) AS meaning"
            " FROM policies LEFT JOIN rules USING (passage_id) ORDER BY rules.rowid"
        )

    def policies(self, text: str, most: int = 4) -> list[Row]:
        """The passages most likely to answer the text, in page order: the best of each page it names, then the rest."""
        passages = query("SELECT * FROM policies")
        asked = _pairs(text) | _stems(text)
        for passage in passages:
            passage["hits"] = len(words_in(text, (word.strip() for word in passage["keywords"].split(","))))
            passage["shared"] = len(
                asked & (_pairs(passage["text"]) | _stems(english(passage["passage_id"])))
            )
        named = [p for p in passages if p["hits"]] or [p for p in passages if p["shared"] >= 3]
        # A page opens with the fact that is most asked for.
        ranked = sorted(
            named, key=lambda p: -(2 * p["hits"] + p["shared"] + 2 * p["passage_id"].endswith("-1"))
        )
        best = {p["page"]: p for p in reversed(ranked)}
        chosen = sorted(ranked, key=lambda p: best[p["page"]] is not p)[:most]
        pages = [p["page"] for p in chosen]
        chosen.sort(key=lambda p: (pages.index(p["page"]), p["passage_id"]))
        return [{"passage_id": p["passage_id"], "text": p["text"]} for p in chosen]

    def file_ticket(self, customer: str, inquiry: str, note: str) -> str:
        """File a ticket and return its id. The same customer and inquiry have one ticket, which keeps every note."""
        return tickets.file_ticket(self.customer(customer)["customer_id"], inquiry, note)

    def tickets(self, customer: str) -> list[Row]:
        return tickets.tickets_of(self.customer(customer)["customer_id"])


def _pairs(text: str) -> set[str]:
    """Neighbouring letters within words. Korean endings vary, so whole words rarely match."""
    return {word[i : i + 2] for word in text.lower().split() for i in range(len(word) - 1)}


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall("[a-z]{3,}", text.lower())} - {"the", "and", "you", "can", "for"}
