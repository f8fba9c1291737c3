package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.type.SimpleType;

/** Where ClickHouse orders values differently from DuckDB. */
public final class SortOrders {
    private SortOrders() {}

    /** A term that DuckDB orders as ClickHouse orders the given one. A UUID goes by its second half first. */
    public static Term key(Term term) {
        return term.type().bare() == SimpleType.UUID
                ? Terms.let(
                        term,
                        uuid -> Terms.sql(
                                term.type().isNullable() ? SimpleType.STRING.nullable() : SimpleType.STRING,
                                "right(CAST({0} AS VARCHAR), 17) || CAST({0} AS VARCHAR)",
                                uuid))
                : term;
    }
}
