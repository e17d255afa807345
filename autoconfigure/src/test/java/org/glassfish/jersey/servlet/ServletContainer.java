package org.glassfish.jersey.servlet;

import jakarta.servlet.http.HttpServlet;

/** Has the name of Jersey's servlet. */
@SuppressWarnings("serial")
public class ServletContainer extends HttpServlet {}
