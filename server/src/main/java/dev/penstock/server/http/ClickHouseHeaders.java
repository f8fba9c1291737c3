package dev.penstock.server.http;

/** The names of the headers that ClickHouse adds to HTTP. */
public final class ClickHouseHeaders {
    public static final String DATABASE = "X-ClickHouse-Database";
    public static final String DISPLAY_NAME = "X-ClickHouse-Server-Display-Name";
    public static final String EXCEPTION_CODE = "X-ClickHouse-Exception-Code";
    public static final String EXCEPTION_TAG = "X-ClickHouse-Exception-Tag";
    public static final String FORMAT = "X-ClickHouse-Format";
    public static final String KEY = "X-ClickHouse-Key";
    public static final String PROGRESS = "X-ClickHouse-Progress";
    public static final String QUERY_ID = "X-ClickHouse-Query-Id";
    public static final String SUMMARY = "X-ClickHouse-Summary";
    public static final String TIMEZONE = "X-ClickHouse-Timezone";
    public static final String USER = "X-ClickHouse-User";

    private ClickHouseHeaders() {}
}
