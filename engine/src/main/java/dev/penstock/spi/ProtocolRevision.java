package dev.penstock.spi;

/** The revisions of ClickHouse's native protocol that changed its bytes, each named for what it added. */
public enum ProtocolRevision {
    /** The oldest that the server speaks, from 2016. */
    QUOTA_KEY(54_060),
    ZONE_IN_DATE_TIME(54_337),
    DISPLAY_NAME(54_372),
    VERSION_PATCH(54_401),
    LOW_CARDINALITY(54_405),
    COLUMN_DEFAULTS(54_410),
    WRITTEN_ROWS(54_420),
    SETTINGS_AS_TEXT(54_429),
    INTERSERVER_SECRET(54_441),
    OPEN_TELEMETRY(54_442),
    FORWARDED_FOR(54_443),
    REFERER(54_447),
    DISTRIBUTED_DEPTH(54_448),
    QUERY_START_TIME(54_449),
    PARALLEL_REPLICAS(54_453),
    SERIALIZATION_KINDS(54_454),
    PROFILE_EVENTS_IN_INSERT(54_456),
    ADDENDUM(54_458),
    PARAMETERS(54_459),
    ELAPSED_TIME(54_460),
    PASSWORD_RULES(54_461),
    NONCE(54_462),
    TOTAL_BYTES(54_463);

    /**
     * The revision that the server announces, to which newer clients step down. The later ones add sparse columns, chunked
     * packets and query plans, which serve ClickHouse's servers among themselves.
     */
    public static final long NEWEST = 54_464;

    private final long number;

    ProtocolRevision(long number) {
        this.number = number;
    }

    public long number() {
        return number;
    }

    public boolean isIn(long revision) {
        return revision >= number;
    }
}
