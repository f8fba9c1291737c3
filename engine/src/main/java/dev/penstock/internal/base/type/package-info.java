/** ClickHouse's data types and the rules that relate them. */
@NullMarked
package dev.penstock.internal.base.type;

import org.jspecify.annotations.NullMarked;
