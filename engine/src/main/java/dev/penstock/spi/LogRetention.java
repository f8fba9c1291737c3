package dev.penstock.spi;

/**
 * For how many days a node keeps the rows of {@code system.query_log} and {@code system.part_log}. 0 turns a log off.
 */
public record LogRetention(int queryDays, int partDays) {
    public static final LogRetention DEFAULT = new LogRetention(30, 30);
    public static final LogRetention OFF = new LogRetention(0, 0);

    public LogRetention withQueryDays(int days) {
        return new LogRetention(days, partDays);
    }

    public LogRetention withPartDays(int days) {
        return new LogRetention(queryDays, days);
    }
}
