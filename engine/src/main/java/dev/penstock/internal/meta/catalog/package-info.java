/**
 * What the store's entries mean, and immutable snapshots of them. The records here are stored as JSON, so the names
 * of their components are part of the data format.
 */
@NullMarked
package dev.penstock.internal.meta.catalog;

import org.jspecify.annotations.NullMarked;
