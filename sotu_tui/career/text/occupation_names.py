"""The nouns for people and their jobs, without accents. Each group is English words: Portuguese words."""

OCCUPATIONS = """
    accountant cpa: contador contabilista, actor: ator, actuary: atuario, acupuncturist:, adjuster: regulador,
    agronomist: agronomo, anesthesiologist anaesthetist: anestesista, animator:, appraiser valuer: avaliador,
    arborist: podador, archaeologist: arqueologo, architect: arquiteto, archivist: arquivista, artist:
    artesao, assembler fitter: montador, astronomer:, athlete: atleta, attorney lawyer solicitor barrister
    counsel: advogado procurador, auctioneer: leiloeiro, auditor:, bailiff:, baker: padeiro confeiteiro,
    banker: bancario, barber hairdresser hairstylist stylist: barbeiro cabeleireiro, barista:, bartender
    barman:, beautician esthetician cosmetologist: esteticista manicure, beekeeper: apicultor, biller:
    faturista, biologist: biologo biomedico, blacksmith farrier: ferreiro, boilermaker: caldeireiro,
    bookbinder: encadernador, bookkeeper:, botanist:, brewer distiller: cervejeiro, broker realtor: corretor,
    butcher meatcutter: acougueiro desossador magarefe, buyer purchaser: comprador, captain skipper: capitao,
    caregiver carer cna: cuidador, caretaker: caseiro, carpenter joiner cabinetmaker: carpinteiro marceneiro,
    cartographer: cartografo, cashier teller:, caterer:, chaplain: capelao, chef cook: cozinheiro sushiman
    merendeiro pizzaiolo churrasqueiro, chemist: quimico, childminder:, chiropractor:, choreographer:
    coreografo, cleaner janitor custodian maid houseman: faxineiro zelador camareiro diarista, coach:
    treinador, cobbler shoemaker: sapateiro, collector: cobrador, columnist correspondent:, composer:
    compositor, concierge:, conductor:, conservator restorer: restaurador conservador, controller:,
    conveyancer:, counselor counsellor: orientador, courier messenger: entregador motoboy mensageiro, curator:
    curador, dancer: bailarino dancarino, dba:, decorator: decorador, dentist: dentista, designer:, developer
    programmer dev coder: desenvolvedor programador, dietitian nutritionist: nutricionista, dishwasher busser:
    cumim copeiro, dispatcher: despachante, diver: mergulhador, doctor physician surgeon: medico cirurgiao,
    drafter draftsman: desenhista projetista, dressmaker patternmaker: modelista, driver trucker chauffeur:
    motorista tratorista caminhoneiro carreteiro, economist: economista, editor:, electrician wireman:
    eletricista eletrotecnico, embalmer undertaker mortician: tanatopraxista coveiro, emt: socorrista,
    engraver:, estimator: orcamentista, examiner: examinador, fabricator: serralheiro, farmer rancher grower:
    agricultor lavrador vaqueiro, firefighter: bombeiro brigadista, fisherman: pescador, fishmonger: peixeiro,
    florist:, forester: silvicultor, fundraiser: captador, gardener landscaper groundskeeper: jardineiro
    paisagista, geologist: geologo, glazier: vidraceiro, goldsmith jeweler jeweller: ourives joalheiro,
    grocer:, groomer: tosador, guard doorman: vigilante porteiro vigia, guide: guia, handler packer picker
    loader: embalador separador carregador conferente, herdsman shepherd stockperson: tratador ordenhador,
    historian: historiador, host hostess:, housekeeper: governanta governante, hydrographer:, hygienist:,
    illustrator: ilustrador, installer: instalador, investigator detective: investigador perito, ironworker
    rigger: armador, journalist reporter: jornalista, judge: juiz, laborer labourer: servente, launderer:
    lavadeiro passadeiro, librarian: bibliotecario, lifeguard:, lineman lineworker:, lobbyist:, locksmith:
    chaveiro, machinist toolmaker: torneiro fresador ferramenteiro, marketer: publicitario, mason bricklayer:
    pedreiro, masseur masseuse: massagista massoterapeuta, mechanic millwright: mecanico, mediator: mediador,
    merchandiser promoter: promotor, metallurgist: metalurgico, midwife: parteiro, miner: minerador, musician:
    musico, nanny babysitter: baba, notary: tabeliao escrevente, nurse rn lpn: enfermeiro, optician
    optometrist:, osteopath:, paediatrician pediatrician: pediatra, painter: pintor, paralegal:, paramedic:,
    paver:, pharmacist: farmaceutico, photographer videographer: fotografo cinegrafista, physiotherapist:
    fisioterapeuta, pilot: piloto, planner scheduler: planejador, plasterer: gesseiro, plumber pipefitter:
    encanador, porter transporter: maqueiro, presenter announcer broadcaster: locutor apresentador, pressman:
    impressor, producer: produtor, proofreader: revisor, prosecutor:, psychiatrist: psiquiatra, psychologist:
    psicologo, psychotherapist: psicoterapeuta psicanalista, radiographer sonographer:, ranger:, receptionist:
    recepcionista, recruiter sourcer: recrutador, referee umpire: arbitro, registrar:, researcher:
    pesquisador, roofer:, sailor deckhand: marinheiro, salesperson salesman saleswoman seller: vendedor
    balconista, scaffolder:, sculptor: escultor, seamstress tailor: costureiro alfaiate, secretary:
    secretario, singer: cantor, soldier: soldado, sommelier:, stagehand: contrarregra, statistician:
    estatistico, stenographer: taquigrafo, stevedore longshoreman: estivador, steward: comissario, stocker
    storekeeper: almoxarife estoquista repositor, storeperson storeman warehouseman:, surveyor: topografo
    agrimensor, teacher educator lecturer instructor tutor: professor docente educador instrutor pedagogo,
    tester:, tiler: azulejista, trader:, translator interpreter: tradutor interprete, treasurer: tesoureiro,
    underwriter: subscritor, upholsterer: tapeceiro estofador, usher:, valet: manobrista, veterinarian vet:
    veterinario, waiter waitress: garcom garconete maitre, watchmaker: relojoeiro, welder: soldador,
    winemaker: enologo, writer copywriter: redator, zookeeper:
"""
# These name a rank or a way of working, and take their line of work from the words beside them.
GENERAL = """
    administrator: administrador, advisor adviser consultant: consultor assessor, agent: agente, analyst:
    analista, assistant aide helper paraprofessional: assistente auxiliar ajudante, associate:, attendant:
    atendente, clerk: escriturario, coordinator: coordenador coordenacao, director: diretor, engineer:
    engenheiro, executive: executivo, generalist:, intern trainee apprentice: estagiario aprendiz, lead
    leader: lider chefe, manager: gerente gestor gerencia, officer:, operator operative: operador,
    representative rep: representante, scientist: cientista, specialist strategist: especialista, supervisor
    foreman superintendent: encarregado supervisao, technician technologist tech: tec tecnico tecnologo,
    worker:, inspector: inspetor fiscal, practitioner:, therapist pathologist: terapeuta fonoaudiologo,
    trainer:
"""
# People move between the occupations of one group, or do one's work under another's title.
NEIGHBOURS = """
    accountant auditor bookkeeper controller treasurer, attorney paralegal, chef baker butcher, analyst
    engineer scientist specialist developer dba architect tester administrator researcher statistician,
    administrator assistant clerk coordinator secretary receptionist paralegal officer, advisor agent
    associate broker executive representative salesperson manager banker, coordinator director lead manager
    officer supervisor producer generalist specialist, assembler electrician installer mechanic technician
    operator machinist lineman, boilermaker fabricator ironworker plumber welder, carpenter laborer mason
    roofer installer, caregiver nanny assistant worker technician, counselor psychologist therapist worker
    coach, designer illustrator animator director drafter, editor journalist writer marketer, courier driver
    operator, handler stocker associate clerk worker operator, cleaner housekeeper attendant, coach teacher
    trainer, physiotherapist therapist, bartender barista waiter attendant, cashier attendant associate
    operator, buyer planner analyst, recruiter generalist specialist, guard officer, paramedic emt technician
"""
OTHER_PEOPLE = """
    people group person colleague coworker staff team crew department employee hire member boss owner
    partner freelancer journeyman
    candidate applicant customer client patient student vendor supplier contractor professional others guy
    folks friend brother sister father mother wife husband uncle cousin someone somebody firm agency guest
    amigo amiga irmao irma pai mae tio primo marido esposa pessoa pessoal colega equipe time setor
    departamento funcionario colaborador socio dono responsavel candidato cliente paciente aluno fornecedor
    profissional profissionais terceiro agencia hospede oficiais
"""
