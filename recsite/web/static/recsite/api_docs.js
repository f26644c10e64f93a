SwaggerUIBundle({
  dom_id: "#docs",
  spec: JSON.parse(document.getElementById("schema").textContent),
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null, // The default is a service on another host.
});
