package io.github.rpcresources.advice;

/**
 * Something that an operator should know.
 *
 * @param subject the method, pool, group, thread or setting concerned
 * @param finding what was seen, with its figures
 * @param suggestion what to change
 */
public record Advice(String subject, String finding, String suggestion) {}
