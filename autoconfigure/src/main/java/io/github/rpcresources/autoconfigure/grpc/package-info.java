/**
 * One adapter for each way of running gRPC under Spring Boot.
 *
 * <p>To add a stack, copy the two {@code NetDevh*AutoConfiguration} classes, and keep to these rules:
 *
 * <ul>
 *   <li>A server needs {@code serverTracerFactory()} and {@code serverInterceptor()} on its builder, outermost. {@code
 *       ServerHooks} adds those and instruments each service. Order the class at the lowest precedence.
 *   <li>A server's last global interceptor must be {@code admissionInterceptor()}.
 *   <li>Pass each started server to {@code StartedServers}.
 *   <li>A channel needs {@code install}, with its name.
 *   <li>Pass each builder to {@code ExecutorHooks}, from a customizer that is an {@code ExecutorHooks.First}.
 *   <li>Declare the stack as an optional dependency with everything excluded, and list the classes in {@code
 *       AutoConfiguration.imports}.
 *   <li>Add a module under {@code integration-tests} that extends {@code SpringStackContract} and {@code ExecutorContract}.
 * </ul>
 */
@NullMarked
package io.github.rpcresources.autoconfigure.grpc;

import org.jspecify.annotations.NullMarked;
