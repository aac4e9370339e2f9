brokersim_pytest(ui .)
