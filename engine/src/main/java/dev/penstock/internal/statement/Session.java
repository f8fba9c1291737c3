package dev.penstock.internal.statement;

/** What SET and USE leave behind for later statements. It serves one statement at a time. */
public final class Session {}
