brokersim_pytest(serve .)
